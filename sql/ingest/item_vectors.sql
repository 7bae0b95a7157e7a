WITH coordinates AS (
    SELECT folded(artist) AS artist_key, unnest(vector) AS x, generate_subscripts(vector, 1) AS axis
    FROM staged_borrowed_item_vectors
    JOIN (SELECT DISTINCT item_id, artist FROM staged_borrowed_items) USING (item_id)
),

lent AS (
    SELECT artist_key, list(x ORDER BY axis) AS vector
    FROM (SELECT artist_key, axis, avg(x ORDER BY x) AS x FROM coordinates GROUP BY ALL)
    GROUP BY artist_key
)

-- A repeated row is harmless. Two different vectors for an item fail the key check.
SELECT DISTINCT item_id, vector, false AS borrowed
FROM staged_item_vectors
UNION ALL
-- Only for a project with no vectors of its own: two spaces cannot be mixed.
SELECT item_id, vector, true
FROM lent
JOIN items ON folded(items.artist) = artist_key
WHERE NOT EXISTS (FROM staged_item_vectors)
