WITH deciles AS (
    SELECT
        *,
        sum(users) OVER (PARTITION BY measure) AS everyone,
        everyone / getvariable('comparisons_min_group_size') AS room,
        CASE WHEN room >= 150 THEN 10 WHEN room >= 20 THEN 5 ELSE 2 END AS groups
    FROM channel_joint
    WHERE basis = 'equal_size' AND measure IN (
        SELECT measure FROM channel_gap
        WHERE least(organic_coverage, programmed_coverage) >= getvariable('least_coverage'))
)

SELECT
    measure,
    (organic_decile - 1) * groups // 10 + 1 AS organic,
    (programmed_decile - 1) * groups // 10 + 1 AS programmed,
    sum(users)::BIGINT AS users,
    sum(users) / everyone AS share,
    groups AS _groups
FROM deciles
GROUP BY measure, organic, programmed, everyone, groups
ORDER BY measure, organic, programmed
