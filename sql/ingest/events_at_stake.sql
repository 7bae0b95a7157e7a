-- The events of `wanted_files` that no present file has, or has only without some of their cells.
WITH lost AS (
    SELECT unnest(getvariable('lost_files')) AS file, unnest(getvariable('lost_until')) AS until
),

suspects AS MATERIALIZED (
    SELECT
        *,
        (epoch_us(played_at) % 900000000 <> 0 OR played_at <> date_trunc('day', played_at)) IS TRUE
            AS has_clock,
        -- As in overlaps.sql. Without a clock, little but their count and context tells plays apart.
        hash(
            who_what_when,
            if(count(ms_played) OVER alike = count(*) OVER alike, ms_played, NULL),
            if(has_clock, NULL, plays::BIGINT),
            if(NOT has_clock AND count(context) OVER alike = count(*) OVER alike, context, NULL)
        ) AS play,
        (ms_played NOTNULL AND count(ms_played) FILTER (NOT is_held) OVER alike = 0)
            OR (context NOTNULL AND count(context) FILTER (NOT is_held) OVER alike = 0)
            OR (skipped NOTNULL AND count(skipped) FILTER (NOT is_held) OVER alike = 0) AS knows_more
    FROM batch
    WINDOW alike AS (PARTITION BY who_what_when)
),

shortfall AS (
    SELECT play, sum(surplus) AS copies
    FROM suspects
    GROUP BY play
    HAVING copies > 0 OR bool_or(is_held AND knows_more)
),

unsupplied AS (
    FROM (FROM suspects WHERE is_held)
    JOIN lost USING (file)
    JOIN shortfall USING (play)
    -- A file of each user's latest plays is cut at another time for each.
    LEFT JOIN first_times USING (file, user_id)
    WHERE coalesce(epoch_us(played_at) < until, true) OR played_at < first_time
    -- The row that counted has the cells of its copies, which are needed only in its place.
    QUALIFY is_copy = bool_and(is_copy) OVER (PARTITION BY play) AND (
        row_number() OVER (PARTITION BY play ORDER BY is_copy, file, plays, context, skipped) <= copies
        -- Of a play with a clock time, the file with the most copies keeps them: see overlaps.sql.
        OR (played_at NOTNULL
            AND bool_or(has_clock AND epoch_us(played_at) % 86400000000 <> 0) OVER (PARTITION BY file))
        -- Without one, it would count twice if it were kept for its cells.
        OR (knows_more AND copies <= 0 AND getvariable('will_stop'))
    )
)

SELECT
    file, user_id, item_id, played_at, plays, ms_played, skipped, context,
    coalesce(unsupplied.artist, items.artist) AS artist,
    coalesce(unsupplied.title, items.title) AS title
FROM unsupplied
LEFT JOIN items USING (item_id)
WHERE list_contains(getvariable('wanted_files'), file)
ORDER BY ALL
