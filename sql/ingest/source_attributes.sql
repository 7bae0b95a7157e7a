WITH described AS (
    SELECT 'item' AS level, item_id AS name, attributes FROM staged_items
    UNION ALL
    SELECT 'artist', artist_key(artist), attributes FROM staged_artists
),

cells AS (
    SELECT level, name, folded(cell.key) AS attribute, unnest(split(cell.value, '|')) AS written
    FROM (SELECT *, unnest(map_entries(attributes::JSON::MAP(VARCHAR, VARCHAR))) AS cell FROM described)
)

-- NA is Namibia, and nan a language.
SELECT DISTINCT level, name, attribute, nfc_normalize(trim(written)) AS value
FROM cells
WHERE attribute IS NOT NULL
    AND value NOT IN ('', '\N', 'NaN', '?', '-')
    AND lower(value) NOT IN (
        'null', '(null)', '<na>', 'n/a', '#n/a', 'unknown', 'undefined', 'unspecified', 'not specified'
    )
