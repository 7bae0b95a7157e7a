-- Artists count only where they are known for enough of the year's plays, and of all plays.
WITH counted AS (
    SELECT *, max(plays) OVER (PARTITION BY year) AS all_plays FROM user_year_level_diversity
),

covered AS (
    FROM counted
    WHERE herfindahl_at_size IS NOT NULL
        AND plays >= getvariable('least_coverage') * all_plays
        AND (level = 'item' OR (
            SELECT sum(plays) FILTER (level = 'artist') / sum(plays) FILTER (level = 'item')
            FROM counted) >= getvariable('least_coverage'))
)

SELECT
    level,
    year,
    complete,
    plays,
    richness_at_size AS different,
    herfindahl_at_size AS effective,
    1 AS users
FROM covered
JOIN periods ON grain = 'year' AND year(first_day) = year
ORDER BY level, year
