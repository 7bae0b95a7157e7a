-- Artists count only where they are known for enough of the period's plays, and of all plays.
WITH levels AS (
    SELECT 'year' AS grain, * FROM user_year_level_diversity
    UNION ALL BY NAME
    SELECT 'month' AS grain, * FROM user_month_level_diversity
)

FROM levels
QUALIFY herfindahl_at_size IS NOT NULL
    AND plays >= getvariable('least_coverage') * max(plays) OVER (PARTITION BY year, month)
    AND (level = 'item' OR sum(plays) FILTER (level = 'artist') OVER (PARTITION BY grain)
        >= getvariable('least_coverage') * sum(plays) FILTER (level = 'item') OVER (PARTITION BY grain))
