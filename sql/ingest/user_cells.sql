-- Only an empty cell, or a database's mark for one, is no value: NA is Namibia.
SELECT
    user_id, folded(cell.key) AS attribute, nfc_normalize(trim(cell.value)) AS value, file, position
FROM (SELECT *, unnest(map_entries(attributes::JSON::MAP(VARCHAR, VARCHAR))) AS cell FROM staged_users)
WHERE trim(cell.value) NOT IN ('', '\N', 'NULL') AND folded(cell.key) IS NOT NULL
