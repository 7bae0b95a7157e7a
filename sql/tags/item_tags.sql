-- The edges of `wanted_items` to the tags of `vocabulary`.
WITH assignments AS (
    SELECT
        item_id,
        coalesce(merged_key, tag_key) AS tag_key,
        strength,
        -- The first digits and the others each add up without rounding, so in any order.
        coalesce(try_cast(strength AS FLOAT)::DOUBLE, 0) AS coarse
    FROM source_tags
    LEFT JOIN tag_labels USING (tag_key)
    WHERE counts_as_edge(strength)
)

SELECT
    item_id,
    tag_key,
    if(getvariable('tags_weighting') = 'equal', 1, coalesce(sum(coarse) + sum(strength - coarse), 1))
        AS weight
FROM assignments
SEMI JOIN vocabulary USING (tag_key)
SEMI JOIN wanted_items USING (item_id)
GROUP BY item_id, tag_key
