WITH assignments AS (
    SELECT item_id, coalesce(merged_key, tag_key) AS tag_key, coalesce(merged_tag, tag) AS tag
    FROM source_tags
    SEMI JOIN played_items USING (item_id)
    LEFT JOIN tag_labels USING (tag_key)
    WHERE counts_as_edge(strength) AND is_wanted(left_out)
),

kept AS (
    SELECT tag_key, count(DISTINCT item_id) AS items
    FROM assignments
    GROUP BY tag_key
    QUALIFY row_number() OVER (ORDER BY items DESC, tag_key) <= getvariable('tags_top')
),

spellings AS (
    SELECT tag_key, tag
    FROM assignments
    GROUP BY tag_key, tag
    QUALIFY row_number() OVER (PARTITION BY tag_key ORDER BY count(*) DESC, tag) = 1
)

SELECT tag_key, tag, items
FROM kept
JOIN spellings USING (tag_key)
ORDER BY items DESC, tag_key
