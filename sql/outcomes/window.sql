WITH known AS (
    SELECT
        max(played_on) AS last_day,
        try_cast(getvariable('outcomes_plans_known_until') AS DATE) AS last_plan_day,
        getvariable('outcomes_horizon_days')::INTEGER AS horizon_days
    FROM covered_days
),

chosen AS (
    SELECT
        -- The last day may be cut short, so by default the horizon ends before it.
        coalesce(
            try_cast(getvariable('outcomes_as_of') AS DATE),
            least(last_day, last_plan_day) - horizon_days) AS as_of,
        as_of + horizon_days AS horizon_end,
        last_day,
        last_plan_day
    FROM known
    WHERE last_day IS NOT NULL
),

-- A month with no event at all is a hole in the log, and not everyone leaving.
empty_months AS (
    SELECT month
    FROM chosen, range(date_trunc('month', as_of), horizon_end::TIMESTAMP, INTERVAL 1 MONTH) AS months(month)
    EXCEPT
    SELECT date_trunc('month', played_on) FROM covered_days
),

judged AS (
    SELECT *, horizon_end <= last_day + 1 AND NOT EXISTS (FROM empty_months) AS listening_known
    FROM chosen
)

SELECT
    as_of - getvariable('outcomes_lookback_days')::INTEGER AS lookback_start,
    as_of,
    horizon_end,
    listening_known,
    coalesce(horizon_end <= last_plan_day + 1, listening_known) AS plans_known,
    -- An end that lies ahead says nothing of how recent the file is.
    (
        SELECT max(greatest(started_at, if(ended_at::DATE <= last_day + 1, ended_at, NULL)))::DATE
        FROM subscriptions
    ) AS last_plan_change
FROM judged
