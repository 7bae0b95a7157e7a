-- Artists count only where they are known for enough of the month's plays, and of all plays.
WITH counted AS (
    SELECT *, max(plays) OVER (PARTITION BY month) AS all_plays FROM user_month_level_diversity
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
    month,
    months.plays,
    herfindahl_at_size AS effective,
    -- Rates are given where most of the month has enough history behind it.
    if(settled_plays > exposure.plays / 2, discovery_rate, NULL) AS first_listens,
    if(settled_plays > exposure.plays / 2, repeat_rate, NULL) AS repeats,
    12 * year(month) + month(month) - row_number() OVER (ORDER BY month) AS _stretch,
    1 AS users
FROM covered AS months
JOIN exposure ON (grain, channel, first_day) = ('month', 'all', month)
WHERE level = (SELECT min(level) FROM covered)
ORDER BY month
