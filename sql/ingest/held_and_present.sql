-- The held events on the days of `wanted_files`, and the events of present files.
WITH days AS (
    SELECT DISTINCT hash(played_on) FROM held WHERE list_contains(getvariable('wanted_files'), file)
)

SELECT
    hash(user_id, item_id, epoch_us(played_at)) AS who_what_when,
    *,
    hash(plays::BIGINT, ms_played, context, skipped) AS cells,
    CASE WHEN NOT is_held THEN -1 WHEN is_copy THEN 0 ELSE 1 END AS surplus
FROM (
    SELECT *, true AS is_held FROM held WHERE (hash(played_on) IN (FROM days)) IS TRUE
    UNION ALL BY NAME
    SELECT user_id, item_id, played_at, ms_played, plays, context, skipped, false AS is_held FROM present
)
