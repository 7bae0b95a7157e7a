-- Files that were rotated or cut in place, with the last day that they lost. Times are compared,
-- so that a file whose ids were corrected has lost nothing.
WITH before AS MATERIALIZED (
    SELECT file, played_on, played_at, count(*) AS events, sum(hash(user_id, item_id)) AS plays
    FROM held
    WHERE list_contains(getvariable('compared_files'), file)
    GROUP BY ALL
),

now AS MATERIALIZED (
    SELECT file, played_at, count(*) AS events, sum(hash(user_id, item_id)) AS plays
    FROM present
    GROUP BY ALL
),

days AS (
    SELECT
        before.file,
        played_on,
        sum(before.events) AS events,
        sum(least(before.events, coalesce(now.events, 0))) AS left_over,
        2 * left_over < sum(before.events) AS is_lost
    FROM before
    LEFT JOIN now ON now.file = before.file AND now.played_at IS NOT DISTINCT FROM before.played_at
    GROUP BY before.file, played_on
),

losses AS (
    SELECT
        file,
        coalesce(max(played_on) FILTER (is_lost), min(played_on)) AS last_day,
        2 * sum(left_over) < sum(events) AS lost_most,
        arg_min(is_lost, played_on) AS lost_first
    FROM days
    GROUP BY file
),

spans AS (
    PIVOT (SELECT 'old' AS state, file, played_at, plays FROM before UNION ALL SELECT 'new', file, played_at, plays FROM now)
    ON state IN ('old', 'new')
    USING min(played_at) AS first, max(played_at) AS last, sum(plays) AS plays
    GROUP BY file
)

SELECT file, last_day, lost_most
FROM losses
JOIN spans USING (file)
WHERE (lost_most OR ((lost_first OR new_first > old_first) AND new_last > old_last))
    -- The same plays, some hours apart, were only given another time zone.
    AND NOT coalesce(new_plays = old_plays AND abs(epoch(new_first - old_first)) <= 14 * 3600, false)
