WITH listeners AS (
    -- By mid-rank, so that equal plays always share a group.
    SELECT
        *,
        1 + 5 * (2 * rank() OVER (ORDER BY plays) + count(*) OVER (PARTITION BY plays) - 2)
            // (2 * count(*) OVER ()) AS activity_quintile
    FROM user_diversity
    WHERE plays > 0
),

scores AS (
    SELECT
        user_id,
        plays,
        activity_quintile,
        unnest(['gs_score', 'herfindahl', 'item_entropy', 'item_gini']) AS measure,
        unnest([gs_score, herfindahl, item_entropy, item_gini]) AS score
    FROM listeners
),

groups AS (
    SELECT
        attribute,
        segment,
        measure,
        activity_quintile,
        count(*) AS users,
        median(plays) AS median_plays,
        quantile_cont(score, [0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95]) AS p
    FROM scores
    JOIN segments USING (user_id)
    WHERE score IS NOT NULL
    GROUP BY attribute, segment, measure, ROLLUP (activity_quintile)
    HAVING count(*) >= getvariable('comparisons_min_group_size')
)

SELECT
    * EXCLUDE (p),
    p[1] AS p05, p[2] AS p10, p[3] AS p25, p[4] AS p50, p[5] AS p75, p[6] AS p90, p[7] AS p95
FROM groups
ORDER BY attribute, segment, measure, activity_quintile
