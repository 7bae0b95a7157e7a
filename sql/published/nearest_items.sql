WITH vectors AS (
    FROM item_embeddings WHERE list_dot_product(vector, vector) > 0
),

target AS (
    SELECT CASE
        WHEN count(*) = 0 THEN error('nearest_items: that item_id has no vector in item_embeddings')
        ELSE any_value(vector)
    END AS origin
    FROM vectors
    WHERE item_id = to_item::VARCHAR
)

SELECT item_id, title, artist, list_cosine_similarity(vector, origin) AS cosine
FROM vectors
CROSS JOIN target
LEFT JOIN items USING (item_id)
WHERE item_id <> to_item::VARCHAR
ORDER BY cosine DESC, item_id
LIMIT how_many
