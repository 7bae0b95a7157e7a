WITH covered AS (
    SELECT * EXCLUDE (grain) FROM covered_levels WHERE grain = 'month'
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
