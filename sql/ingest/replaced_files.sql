-- Files that were rotated or cut in place, with the time before which events may have gone. Times
-- are compared, so that a file whose ids were corrected has lost nothing.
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
        2 * left_over < sum(before.events) AS is_lost,
        min(before.played_at) AS first_time,
        min(before.played_at) FILTER (now.events >= before.events) AS first_whole_time
    FROM before
    LEFT JOIN now ON now.file = before.file AND now.played_at IS NOT DISTINCT FROM before.played_at
    GROUP BY before.file, played_on
),

losses AS (
    SELECT
        file,
        min(first_whole_time) FILTER (coalesce(played_on > last_lost_day, true)) AS until,
        2 * sum(left_over) < sum(events) AS lost_most,
        min(first_time) IS DISTINCT FROM min(first_whole_time) AS lost_first,
        -- A play that came late may outlast those around it.
        sum(2 * left_over - events) FILTER (played_on <= last_lost_day) < 0 AS lost_early_days
    FROM (SELECT *, max(played_on) FILTER (is_lost) OVER (PARTITION BY file) AS last_lost_day FROM days)
    GROUP BY file
),

spans AS (
    PIVOT (SELECT 'old' AS state, file, played_at, plays FROM before UNION ALL SELECT 'new', file, played_at, plays FROM now)
    ON state IN ('old', 'new')
    USING min(played_at) AS first, max(played_at) AS last, sum(plays) AS plays
    GROUP BY file
)

SELECT file, epoch_us(until), lost_most
FROM losses
JOIN spans USING (file)
WHERE (
        lost_most
        OR ((lost_first OR lost_early_days) AND new_last > old_last)
        OR file IN (SELECT unnest(getvariable('capped_files')::TEXT[]))
    )
    -- The same plays, some hours apart, were only given another time zone.
    AND (new_plays = old_plays AND abs(epoch(new_first - old_first)) BETWEEN 1 AND 14 * 3600) IS NOT TRUE
