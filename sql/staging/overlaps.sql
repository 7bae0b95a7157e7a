-- Plays that another file has too, as overlapping exports of a log do. Repeats within one file
-- are real, so the file with the most copies of a play keeps them all. A row that is kept is
-- listed only if it lacks a cell that a copy has.
WITH clocked AS (
    -- With dates alone, two files may well hold different plays that look alike.
    SELECT DISTINCT file FROM read_events WHERE has_clock
),

-- Most logs are split by time, which leaves few plays to compare.
shared_hours AS (
    SELECT hour
    FROM (SELECT DISTINCT file, epoch_us(played_at) // 3600000000 AS hour FROM read_events)
    GROUP BY hour
    HAVING count(*) > 1
),

-- `IS TRUE` keeps the planner from holding the plays in memory in place of the short lists.
timed AS NOT MATERIALIZED (
    SELECT
        file, position, played_at, ms_played, context, skipped,
        hash(user_id, item_id, plays) AS who_and_what
    FROM read_events
    WHERE outcome = 'kept'
        AND (epoch_us(played_at) // 3600000000 IN (FROM shared_hours)) IS TRUE
        AND (file IN (FROM clocked)) IS TRUE
),

-- Of hashes, since the least and greatest of texts cannot spill to disk.
repeated AS (
    SELECT hash(played_at, who_and_what) FROM timed GROUP BY ALL HAVING min(hash(file)) <> max(hash(file))
),

-- A length or a context tells two plays apart only if both have one: a later export may add it.
suspects AS (
    SELECT
        file,
        position,
        played_at,
        context,
        skipped,
        hash(
            who_and_what,
            if(count(ms_played) OVER alike = count(*) OVER alike, ms_played, NULL),
            if(count(context) OVER alike = count(*) OVER alike, context, NULL)
        ) AS play,
        -- The length matters more, since it says whether the play is a stream.
        4 * (ms_played NOTNULL)::INTEGER + 2 * (context NOTNULL)::INTEGER + (skipped NOTNULL)::INTEGER
            AS known,
        (context ISNULL AND count(context) OVER alike > 0)
            OR (skipped ISNULL AND count(skipped) OVER alike > 0) AS lacks_a_cell
    FROM timed
    WHERE (hash(played_at, who_and_what) IN (FROM repeated)) IS TRUE
    WINDOW alike AS (PARTITION BY played_at, who_and_what)
),

keepers AS (
    SELECT played_at, play, file
    FROM suspects
    GROUP BY played_at, play, file
    QUALIFY row_number() OVER (
        PARTITION BY played_at, play ORDER BY count(*) DESC, sum(known) DESC, file
    ) = 1
),

lacking AS (
    FROM (FROM suspects WHERE lacks_a_cell) SEMI JOIN keepers USING (played_at, play, file)
),

agreed AS (
    SELECT
        played_at,
        play,
        if(min(context) = max(context), min(context), NULL) AS context,
        if(min(skipped) = max(skipped), min(skipped), NULL) AS skipped
    FROM suspects
    SEMI JOIN lacking USING (played_at, play)
    ANTI JOIN keepers USING (played_at, play, file)
    GROUP BY played_at, play
)

SELECT file, position, true AS is_copy, NULL AS context, NULL AS skipped
FROM suspects
ANTI JOIN keepers USING (played_at, play, file)
UNION ALL
SELECT file, position, false, agreed.context, agreed.skipped
FROM lacking
JOIN agreed USING (played_at, play)
