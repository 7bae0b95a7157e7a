-- From `value_plays`. A value has a row in every slice, also where nobody played it.
WITH totals AS (
    SELECT
        slice,
        attribute,
        coalesce(sum(plays ORDER BY value) FILTER (value IS NOT NULL), 0) AS labelled,
        coalesce(sum(plays) FILTER (value IS NULL), 0) AS unlabelled
    FROM value_plays
    GROUP BY ALL
),

cells AS (
    SELECT slice, attribute, value, coalesce(plays, 0) AS plays, labelled, unlabelled
    FROM totals
    JOIN (SELECT DISTINCT attribute, value FROM value_plays WHERE value IS NOT NULL) USING (attribute)
    LEFT JOIN value_plays USING (slice, attribute, value)
)

SELECT
    unnest(slice),
    attribute,
    value,
    plays,
    plays / nullif(labelled, 0) AS share,
    plays / (labelled + unlabelled) AS share_at_least,
    (plays + unlabelled) / (labelled + unlabelled) AS share_at_most
FROM cells
ORDER BY slice, attribute, plays DESC, value
