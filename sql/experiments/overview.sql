WITH spans AS (
    SELECT
        experiment,
        min(first_day) AS first_day,
        CASE WHEN bool_and(ended_at IS NOT NULL)
            THEN make_timestamptz(epoch_us(max(ended_at)) - 1)::DATE
        END AS last_day,
        count(*) FILTER (observed) AS users,
        count(*) FILTER (NOT observed) AS users_outside_log
    FROM windows
    GROUP BY experiment
),

logged AS (
    SELECT experiment, count(day) AS days_logged
    FROM spans
    LEFT JOIN logged_days ON day BETWEEN first_day AND coalesce(last_day, 'infinity')
    GROUP BY experiment
)

SELECT *, coalesce(days_logged = last_day - first_day + 1, false) AS complete
FROM spans
JOIN logged USING (experiment)
ORDER BY experiment
