-- The edges of `wanted_items` to the tags of `vocabulary`.
WITH assignments AS NOT MATERIALIZED (
    SELECT item_id, coalesce(merged_key, tag_key) AS tag_key, strength
    FROM source_tags
    LEFT JOIN tag_labels USING (tag_key)
    WHERE counts_as_edge(strength)
),

summed AS (
    SELECT item_id, tag_key, count(strength) AS terms, sum(strength) AS strength
    FROM assignments
    SEMI JOIN vocabulary USING (tag_key)
    SEMI JOIN wanted_items USING (item_id)
    GROUP BY item_id, tag_key
),

-- From three terms on, the order of a sum could change its last digit. Sorting every sum is slow.
in_order AS (
    SELECT item_id, tag_key, sum(strength ORDER BY strength) AS sorted_sum
    FROM assignments
    SEMI JOIN (FROM summed WHERE terms > 2) USING (item_id, tag_key)
    GROUP BY item_id, tag_key
)

SELECT
    item_id,
    tag_key,
    if(getvariable('tags_weighting') = 'equal', 1, coalesce(sorted_sum, strength, 1)) AS weight
FROM summed
LEFT JOIN in_order USING (item_id, tag_key)
