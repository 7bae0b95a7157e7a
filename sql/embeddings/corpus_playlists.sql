-- The parameter is the share of playlists to take.
WITH taken AS (
    SELECT playlist_id, row_number() OVER (ORDER BY playlist_id) AS sequence
    FROM (SELECT DISTINCT playlist_id FROM playlists)
    WHERE seeded(playlist_id) >> 32 < ? * 2 ** 32
)

SELECT sequence, item_index AS item
FROM playlists
JOIN taken USING (playlist_id)
JOIN corpus_items USING (item_id)
ORDER BY sequence, position
