-- Every event with its part. An undated one might be later, so only a random hold-out uses it.
WITH by_time AS (
    SELECT
        interactions.*,
        CASE
            WHEN played_on >= test_from THEN 'test'
            WHEN played_on >= validation_from THEN 'validation'
            ELSE 'training'
        END AS part
    FROM interactions, split
    WHERE holdout = 'time' AND played_on IS NOT NULL
),

placed AS (
    SELECT
        interactions.*,
        (rank() OVER (PARTITION BY user_id ORDER BY played_at) - 1)
            / count(*) OVER (PARTITION BY user_id) AS place
    FROM interactions, split
    WHERE holdout = 'latest' AND played_at IS NOT NULL
    UNION ALL
    -- A pair's part depends on no other listening.
    SELECT interactions.*, (seeded(concat('part:', user_id, ':', item_id)) >> 11) / 2 ** 53
    FROM interactions, split
    WHERE holdout = 'random'
)

FROM by_time
UNION ALL
SELECT
    * EXCLUDE (place),
    CASE
        WHEN place >= 1 - getvariable('rankers_test_share') THEN 'test'
        WHEN place >= (1 - getvariable('rankers_test_share'))
            * (1 - getvariable('rankers_validation_share')) THEN 'validation'
        ELSE 'training'
    END
FROM placed
