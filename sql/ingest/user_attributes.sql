WITH cells AS (
    SELECT user_id, unnest(map_entries(attributes::JSON::MAP(VARCHAR, VARCHAR))) AS cell
    FROM staged_users
)

-- A repeated row is harmless. Two values for one attribute fail the key check. Only an empty cell
-- is no value: NA is Namibia.
SELECT DISTINCT user_id, folded(cell.key) AS attribute, nfc_normalize(trim(cell.value)) AS value
FROM cells
WHERE trim(cell.value) <> '' AND folded(cell.key) IS NOT NULL
ORDER BY ALL
