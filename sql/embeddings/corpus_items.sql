SELECT
    item_id,
    row_number() OVER (ORDER BY item_id) - 1 AS item_index,
    if(folded(artist) IS NULL, -1, dense_rank() OVER (ORDER BY folded(artist)) - 1) AS artist_index,
    coalesce(plays, 0) AS plays,
    coalesce(entries, 0) AS entries
FROM (SELECT item_id, count(*) AS entries FROM playlists GROUP BY item_id)
FULL JOIN heard USING (item_id)
LEFT JOIN items USING (item_id)
