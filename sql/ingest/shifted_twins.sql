-- Events at stake that a new file has some hours apart, since it was read in another time zone. A
-- shift counts once it pairs most of one day's events, so a song that was played again does not.
WITH doubtful AS (
    SELECT rowid AS event, *, count(*) OVER (PARTITION BY file, played_at::DATE) AS of_that_day
    FROM at_stake
    WHERE list_contains(getvariable('doubtful_files'), file)
),

twins AS (
    SELECT
        event, of_that_day, old.file, old.played_at::DATE AS day, user_id, item_id, new.played_at,
        epoch_us(new.played_at) - epoch_us(old.played_at) AS shift
    FROM doubtful AS old
    JOIN present AS new USING (user_id, item_id)
    WHERE old.ms_played IS NOT DISTINCT FROM new.ms_played
        -- Zones differ by quarters of an hour.
        AND epoch_us(old.played_at) % 900000000 = epoch_us(new.played_at) % 900000000
        AND abs(epoch(new.played_at) - epoch(old.played_at)) BETWEEN 1 AND 14 * 3600
),

new_twins AS (
    FROM twins ANTI JOIN held USING (user_id, item_id, played_at)
),

shifts AS (
    SELECT file, shift FROM new_twins GROUP BY file, day, shift
    HAVING 2 * count(DISTINCT event) > max(of_that_day)
)

SELECT event FROM new_twins SEMI JOIN shifts USING (file, shift)
