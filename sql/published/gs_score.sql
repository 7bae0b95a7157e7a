WITH vectors AS (
    SELECT item_id, vector, sqrt(list_dot_product(vector, vector)) AS norm
    FROM item_embeddings
    SEMI JOIN interactions USING (item_id)
    WHERE norm > 0
),

totals AS (
    SELECT
        user_id,
        sum(plays) AS all_plays,
        coalesce(sum(plays * sign(norm)), 0) AS embedded_plays,
        sum(plays * norm) AS longest_centre
    FROM chosen
    LEFT JOIN vectors USING (item_id)
    GROUP BY user_id
),

axes AS (
    SELECT user_id, sum(plays * x) AS centre, sum(plays * x / norm) AS unit_sum
    FROM chosen
    JOIN (
        SELECT item_id, norm, unnest(vector) AS x, unnest(range(len(vector))) AS axis FROM vectors
    ) USING (item_id)
    GROUP BY user_id, axis
),

centres AS (
    SELECT user_id, sqrt(sum(centre * centre)) AS centre_norm, sum(centre * unit_sum) AS cosines
    FROM axes
    GROUP BY user_id
)

SELECT
    user_id,
    all_plays::BIGINT AS plays,
    -- Vectors that cancel leave rounding noise, which has no direction.
    CASE WHEN centre_norm > 1e-9 * longest_centre
         THEN least(cosines / (centre_norm * embedded_plays), 1) END AS gs_score,
    CASE WHEN EXISTS (FROM vectors) THEN embedded_plays / nullif(all_plays, 0) END AS vector_coverage
FROM totals
LEFT JOIN centres USING (user_id)
