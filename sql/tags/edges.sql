WITH tag_index AS (
    SELECT tag_key, row_number() OVER (ORDER BY tag_key) - 1 AS tag_index FROM vocabulary
)

SELECT item_index, tag_index, weight
FROM edges
JOIN indexed_items USING (item_id)
JOIN tag_index USING (tag_key)
