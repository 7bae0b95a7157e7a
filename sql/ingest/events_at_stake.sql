-- The events of `wanted_files` that no present file has. Copies pair off one to one.
WITH lost AS (
    SELECT unnest(getvariable('lost_files')) AS file, unnest(getvariable('lost_until')) AS until
),

days AS (
    SELECT DISTINCT played_on FROM held WHERE list_contains(getvariable('wanted_files'), file)
),

nearby AS MATERIALIZED (
    SELECT
        held.*,
        hash(user_id, item_id, epoch_us(played_at), ms_played) AS play,
        until IS NOT NULL AND coalesce(played_on - 1 <= until, true) AS is_lost
    FROM held
    SEMI JOIN days ON days.played_on IS NOT DISTINCT FROM held.played_on
    LEFT JOIN lost USING (file)
),

shortfall AS (
    SELECT play, sum(copies) AS copies
    FROM (
        SELECT play, 1 AS copies FROM nearby
        UNION ALL
        SELECT hash(user_id, item_id, epoch_us(played_at), ms_played), -1 FROM present
    )
    GROUP BY play
    HAVING sum(copies) > 0
),

unsupplied AS (
    FROM (FROM nearby WHERE is_lost)
    JOIN shortfall USING (play)
    QUALIFY row_number() OVER (PARTITION BY play ORDER BY file, plays, context, skipped) <= copies
)

SELECT
    file, user_id, item_id, played_at, plays, ms_played, skipped, context,
    coalesce(unsupplied.artist, items.artist) AS artist,
    coalesce(unsupplied.title, items.title) AS title
FROM unsupplied
LEFT JOIN items USING (item_id)
WHERE list_contains(getvariable('wanted_files'), file)
ORDER BY ALL
