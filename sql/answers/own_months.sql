-- For one listener's complete months: the chance that streams of two days are by one artist or,
-- where artists are seldom known, of one item.
WITH streams AS (
    SELECT played_on, item_id, folded(artist) AS artist, plays
    FROM interactions
    LEFT JOIN items USING (item_id)
    WHERE plays > 0
        AND date_trunc('month', played_on) IN (SELECT first_day FROM periods WHERE grain = 'month' AND complete)
),

kinds AS (
    SELECT if(sum(plays) FILTER (artist IS NOT NULL) >= 0.8 * sum(plays), 'artist', 'song') AS level
    FROM streams
),

cells AS (
    SELECT
        level,
        date_trunc('month', played_on)::DATE AS month,
        played_on,
        if(level = 'artist', artist, item_id) AS name,
        sum(plays) AS plays
    FROM streams, kinds
    WHERE name IS NOT NULL
    GROUP BY ALL
),

shared AS (
    SELECT
        *,
        sum(plays) OVER (PARTITION BY month, name) - plays AS alike_on_other_days,
        sum(plays) OVER (PARTITION BY month) - sum(plays) OVER (PARTITION BY played_on) AS on_other_days
    FROM cells
)

SELECT
    level,
    month,
    year(month) IN (SELECT year(first_day) FROM periods WHERE grain = 'year' AND complete) AS in_whole_year,
    sum(plays * alike_on_other_days) / sum(plays * on_other_days) AS concentration
FROM shared
GROUP BY level, month
HAVING count(DISTINCT played_on) >= 4 AND sum(plays) >= 30
ORDER BY month
