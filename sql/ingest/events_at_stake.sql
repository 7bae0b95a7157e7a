-- The events of `wanted_files` that no present file has.
WITH lost AS (
    SELECT unnest(getvariable('lost_files')) AS file, unnest(getvariable('lost_until')) AS until
),

-- Without a clock, two plays of a song are told apart by little else than their count and context.
both_sides AS NOT MATERIALIZED (
    SELECT *, hash(user_id, item_id, epoch_us(played_at), ms_played, CASE
        WHEN epoch_us(played_at) % 900000000 <> 0 THEN 0
        WHEN played_at <> date_trunc('day', played_at) THEN 0
        ELSE hash(plays::BIGINT, context)
    END) AS play
    FROM (
        SELECT *, true AS is_held FROM held
        UNION ALL BY NAME
        SELECT user_id, item_id, played_at, ms_played, plays, context, false AS is_held FROM present
    )
),

days AS (
    SELECT DISTINCT played_on FROM held WHERE list_contains(getvariable('wanted_files'), file)
),

nearby AS MATERIALIZED (
    SELECT held.*, until IS NOT NULL AND coalesce(epoch_us(played_at) < until, true) AS is_lost
    FROM (FROM both_sides WHERE is_held) AS held
    SEMI JOIN days ON days.played_on IS NOT DISTINCT FROM held.played_on
    LEFT JOIN lost USING (file)
),

shortfall AS (
    SELECT play, sum(copies) AS copies
    FROM (
        SELECT play, 1 AS copies FROM nearby
        UNION ALL
        SELECT play, -1 FROM both_sides WHERE NOT is_held
    )
    GROUP BY play
    HAVING sum(copies) > 0
),

unsupplied AS (
    FROM (FROM nearby WHERE is_lost)
    JOIN shortfall USING (play)
    QUALIFY row_number() OVER (PARTITION BY play ORDER BY file, plays, context, skipped) <= copies
        -- Of a play with a clock time, the file with the most copies keeps them: see overlaps.sql.
        OR (epoch_us(played_at) % 86400000000 <> 0 AND played_at <> date_trunc('day', played_at))
)

SELECT
    file, user_id, item_id, played_at, plays, ms_played, skipped, context,
    coalesce(unsupplied.artist, items.artist) AS artist,
    coalesce(unsupplied.title, items.title) AS title
FROM unsupplied
LEFT JOIN items USING (item_id)
WHERE list_contains(getvariable('wanted_files'), file)
ORDER BY ALL
