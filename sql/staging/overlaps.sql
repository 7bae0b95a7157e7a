-- Plays that another file has too, as overlapping exports of a log do. Repeats within one file
-- are real, so the file with the most copies of a play keeps them all.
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
    SELECT file, position, played_at, hash(user_id, item_id, plays) AS who_and_what, ms_played, context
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
        hash(
            who_and_what,
            if(count(ms_played) OVER alike = count(*) OVER alike, ms_played, NULL),
            if(count(context) OVER alike = count(*) OVER alike, context, NULL)
        ) AS play,
        -- The length matters more, since it says whether the play is a stream.
        2 * (ms_played NOTNULL)::INTEGER + (context NOTNULL)::INTEGER AS known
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
)

SELECT file, position FROM suspects ANTI JOIN keepers USING (played_at, play, file)
