WITH dated AS (
    SELECT
        user_id,
        date_trunc('month', played_on)::DATE AS month,
        count(*) AS events,
        min(played_on) AS first_on,
        max(played_on) AS last_on
    FROM interactions
    WHERE played_on IS NOT NULL
    GROUP BY user_id, month
),

span AS (
    SELECT min(first_on) AS first_seen, max(last_on) AS last_seen FROM dated
),

counted AS (
    SELECT
        grain,
        month,
        if(grain = 'year', date_trunc('year', month)::DATE, month) AS first_day,
        months,
        user_id,
        events
    FROM dated, (VALUES ('year', 12), ('month', 1)) AS grains(grain, months)
)

SELECT
    grain,
    first_day,
    sum(events)::BIGINT AS events,
    count(DISTINCT user_id) AS users,
    first_seen <= first_day
        AND last_seen + 1 >= first_day + to_months(months)
        AND count(DISTINCT month) = months AS complete
FROM counted, span
GROUP BY grain, first_day, months, first_seen, last_seen
ORDER BY grain, first_day
