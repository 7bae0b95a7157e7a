WITH steps(step, kept) AS (
    VALUES
        (1, 'everything loaded'),
        (2, 'counted plays'),
        (3, 'items with a tag'),
        (4, 'tags after aliases and exclusions'),
        (5, 'the top tags')
),

-- Here and below, `reaches` is the last step that a row survives.
assignments AS (
    SELECT
        item_id,
        source_tags.tag_key,
        coalesce(merged_key, source_tags.tag_key) AS merged,
        CASE
            WHEN item_id NOT IN (SELECT item_id FROM earspan_store.items WHERE plays > 0) THEN 1
            WHEN NOT counts_as_edge(strength) THEN 2
            WHEN NOT is_wanted(left_out) THEN 3
            WHEN merged NOT IN (SELECT tag_key FROM tag_vocabulary) THEN 4
            ELSE 5
        END AS reaches
    FROM source_tags
    LEFT JOIN tag_labels USING (tag_key)
),

tags AS (
    SELECT step, count(DISTINCT if(step < 4, tag_key, merged)) AS tags
    FROM steps
    JOIN (SELECT DISTINCT tag_key, merged, reaches FROM assignments) ON reaches >= step
    GROUP BY step
),

items AS (
    SELECT item_number, plays, if(plays = 0, 1, coalesce(furthest, 2)) AS reaches
    FROM earspan_store.items
    LEFT JOIN (SELECT item_id, max(reaches) AS furthest FROM assignments GROUP BY item_id)
        USING (item_id)
),

-- Users in the walk reach the last step, so only the others' events are looked at.
outside AS (
    SELECT user_number, item_number, plays
    FROM earspan_store.events
    SEMI JOIN (FROM user_diversity JOIN earspan_store.users USING (user_id) WHERE volume IS NULL)
        USING (user_number)
),

users AS (
    SELECT 5 AS reaches FROM user_diversity WHERE volume IS NOT NULL
    UNION ALL
    SELECT max(if(outside.plays = 0, 1, reaches))
    FROM outside
    JOIN items USING (item_number)
    GROUP BY user_number
)

SELECT
    step,
    kept,
    (SELECT count(*) FROM users WHERE reaches >= step) AS users,
    (SELECT count(*) FROM items WHERE reaches >= step) AS items,
    coalesce(tags.tags, 0) AS tags,
    (SELECT coalesce(sum(plays), 0) FROM items WHERE reaches >= step) AS plays
FROM steps
LEFT JOIN tags USING (step)
ORDER BY step
