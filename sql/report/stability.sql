WITH pairs AS (
    SELECT
        measure,
        year,
        spearman,
        complete,
        users / getvariable('comparisons_min_group_size') AS room,
        CASE WHEN room >= 150 THEN 10 WHEN room >= 20 THEN 5 ELSE 2 END AS groups
    FROM stability
    WHERE measure <> 'diversity_percentile' AND reported
)

SELECT
    measure,
    year,
    (from_decile - 1) * groups // 10 + 1 AS earlier,
    (to_decile - 1) * groups // 10 + 1 AS later,
    sum(users)::BIGINT AS users,
    sum(users) / sum(sum(users)) OVER (PARTITION BY measure, earlier) AS share,
    groups AS _groups,
    spearman AS _spearman,
    complete AS _complete
FROM stability_transitions
JOIN pairs USING (measure, year)
GROUP BY measure, year, earlier, later, groups, spearman, complete
ORDER BY measure, earlier, later
