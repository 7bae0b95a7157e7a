WITH most_played AS (
    SELECT item_number, item_id, plays
    FROM earspan_store.items
    SEMI JOIN (FROM item_embeddings WHERE list_dot_product(vector, vector) > 0) USING (item_id)
    ORDER BY plays DESC, item_id
    LIMIT 600
),

audiences AS (
    SELECT item_id, users
    FROM (
        SELECT item_number, count(DISTINCT user_number) AS users
        FROM earspan_store.events
        SEMI JOIN most_played USING (item_number)
        WHERE plays > 0
        GROUP BY item_number
    )
    JOIN most_played USING (item_number)
),

-- A style, if the item has one.
strongest AS (
    SELECT DISTINCT ON (item_id) item_id, tag_vocabulary.tag
    FROM source_tags
    SEMI JOIN most_played USING (item_id)
    JOIN tag_vocabulary USING (tag_key)
    LEFT JOIN tag_labels USING (tag_key)
    GROUP BY item_id, tag_key, tag_vocabulary.tag, kind
    ORDER BY item_id, kind IS DISTINCT FROM 'style', sum(coalesce(strength, 1)) DESC, tag_key
)

SELECT coalesce(title, item_id) AS item, tag, users, vector
FROM audiences
JOIN item_embeddings USING (item_id)
LEFT JOIN items USING (item_id)
LEFT JOIN strongest USING (item_id)
ORDER BY users DESC, item_id
