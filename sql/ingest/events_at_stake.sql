-- The events of `wanted_files` that no present file has, or has only without some of their cells.
WITH lost AS (
    SELECT unnest(getvariable('lost_files')) AS file, unnest(getvariable('lost_until')) AS until
),

both_sides AS NOT MATERIALIZED (
    SELECT
        *,
        hash(user_id, item_id, epoch_us(played_at)) AS who_what_when,
        CASE WHEN NOT is_held THEN -1 WHEN is_copy THEN 0 ELSE 1 END AS surplus
    FROM (
        SELECT *, true AS is_held FROM held
        SEMI JOIN (
            SELECT DISTINCT played_on AS day FROM held WHERE list_contains(getvariable('wanted_files'), file)
        ) ON day IS NOT DISTINCT FROM played_on
        UNION ALL BY NAME
        SELECT user_id, item_id, played_at, ms_played, plays, context, skipped, false AS is_held FROM present
    )
),

-- A quick pass, after which a file that was only renamed leaves nothing to compare.
differing AS (
    SELECT who_what_when
    FROM both_sides
    GROUP BY who_what_when, hash(plays::BIGINT, ms_played, context, skipped)
    HAVING sum(surplus) > 0 OR bool_and(is_held)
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
    FROM both_sides
    WHERE (who_what_when IN (FROM differing)) IS TRUE
    WINDOW alike AS (PARTITION BY who_what_when)
),

shortfall AS (
    SELECT play, sum(surplus) AS copies
    FROM suspects
    GROUP BY play
    HAVING copies > 0 OR bool_or(is_held AND knows_more)
),

-- A file of each user's latest plays is cut at another time for each.
starts AS (
    SELECT file, user_id, min(played_at) AS first_time FROM present SEMI JOIN lost USING (file) GROUP BY ALL
),

unsupplied AS (
    FROM (FROM suspects WHERE is_held)
    JOIN lost USING (file)
    JOIN shortfall USING (play)
    LEFT JOIN starts USING (file, user_id)
    WHERE coalesce(epoch_us(played_at) < until, true) OR played_at < first_time
    -- The row that counted has the cells of its copies, which are needed only in its place.
    QUALIFY is_copy = bool_and(is_copy) OVER (PARTITION BY play) AND (
        row_number() OVER (PARTITION BY play ORDER BY is_copy, file, plays, context, skipped) <= copies
        -- Of a play with a clock time, the file with the most copies keeps them: see overlaps.sql.
        OR (has_clock AND epoch_us(played_at) % 86400000000 <> 0)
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
