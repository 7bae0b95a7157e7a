-- Each assigned user's time in the experiment, cut to the days that the log spans. A user of whom
-- the log can tell nothing is not observed, which is different from not having listened.
WITH span AS (
    SELECT min(day)::TIMESTAMPTZ AS log_start, (max(day) + 1)::TIMESTAMPTZ AS log_end
    FROM logged_days
)

SELECT
    experiment,
    user_id,
    arm,
    started_at,
    ended_at,
    min(started_at) OVER (PARTITION BY experiment)::DATE AS first_day,
    greatest(started_at, log_start) AS seen_from,
    least(ended_at, log_end) AS seen_until,
    log_end IS NOT NULL AND seen_from < seen_until AS observed
FROM assignments, span
WHERE NOT listed(user_id, getvariable('exclude_users'))
