-- Events at stake that a new file has an hour earlier. They were first read in a zone whose summer
-- time skips that hour, and so were stored as of the next.
WITH moved AS (
    SELECT
        unnest(getvariable('moved_files')) AS file,
        unnest(getvariable('zones_then')) AS zone_then,
        unnest(getvariable('zones_now')) AS zone_now
),

suspects AS (
    SELECT at_stake.rowid AS event, user_id, item_id, played_at - INTERVAL 1 HOUR AS played_at
    FROM at_stake
    JOIN moved USING (file)
    WHERE timezone(zone_then, timezone(zone_then, timezone(zone_now, played_at) - INTERVAL 1 HOUR))
        = timezone(zone_now, played_at)
)

SELECT event
FROM suspects
SEMI JOIN present USING (user_id, item_id, played_at)
ANTI JOIN held USING (user_id, item_id, played_at)
