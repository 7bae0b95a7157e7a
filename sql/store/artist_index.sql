SELECT item_number, item_index, dense_rank() OVER (ORDER BY folded(artist)) - 1 AS artist_index
FROM items
JOIN earspan_store.items AS stored USING (item_id)
WHERE folded(artist) IS NOT NULL
