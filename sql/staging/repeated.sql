-- Plays whose user, item and time another file has too. overlaps.sql chooses among them.
WITH clocked AS (
    -- With dates alone, two files may well hold different plays that look alike, but for their ids.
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
        hash(user_id, item_id, plays, if(is_clocked, NULL, event_hash)) AS who_and_what,
        file, position, played_at, ms_played, context, skipped, artist, title
    FROM (SELECT *, (file IN (FROM clocked)) IS TRUE AS is_clocked FROM read_events)
    WHERE outcome = 'kept'
        AND (epoch_us(played_at) // 3600000000 IN (FROM shared_hours)) IS TRUE
        AND (is_clocked OR event_hash NOTNULL)
),

-- Of hashes, since the least and greatest of texts cannot spill to disk.
repeated AS (
    SELECT hash(played_at, who_and_what) FROM timed GROUP BY ALL HAVING min(hash(file)) <> max(hash(file))
)

FROM timed WHERE (hash(played_at, who_and_what) IN (FROM repeated)) IS TRUE
