WITH daily AS MATERIALIZED (
    SELECT user_id, played_on, days.plays
    FROM (SELECT user_number, played_on, sum(plays) AS plays FROM events GROUP BY ALL) AS days
    JOIN earspan_store.users USING (user_number)
    WHERE played_on IS NOT NULL
),

listening AS (
    SELECT
        user_id,
        -- The few who show up before the log really begins have been there no longer than others.
        coalesce(
            min(played_on) FILTER (
                played_on >= (SELECT min(played_on) FROM covered_days) AND played_on < as_of),
            min(played_on)) AS first_day,
        coalesce(sum(plays) FILTER (played_on >= lookback_start AND played_on < as_of), 0) AS plays,
        count(*) FILTER (played_on >= lookback_start AND played_on < as_of)
            AS active_days,
        count(*) FILTER (played_on < lookback_start) AS earlier_active_days,
        count(*) FILTER (played_on < lookback_start AND (as_of - played_on) % 2 = 1)
            AS earlier_odd_days,
        bool_or(played_on >= as_of AND played_on < horizon_end) AS came_back
    FROM daily, cut_off
    GROUP BY user_id
    HAVING min(played_on) < min(as_of)
),

renewals AS (
    SELECT *, lead(started_at) OVER (PARTITION BY user_id ORDER BY started_at, ended_at, plan) AS next_start
    FROM subscriptions
),

-- Files that give a plan's last day as its end leave a gap before each renewal. NULL: no sign.
convention AS (
    SELECT avg((next_start > ended_at)::INTEGER) > 0.5 AS end_is_last_day
    FROM renewals
    WHERE next_start <= ended_at + INTERVAL 1 DAY
),

spells AS (
    SELECT
        user_id,
        plan,
        started_at,
        CASE
            WHEN next_start <= ended_at + INTERVAL 1 DAY THEN next_start
            WHEN end_is_last_day THEN (ended_at::DATE + 1)::TIMESTAMPTZ
            ELSE coalesce(ended_at, 'infinity')
        END AS lasts_until,
        if(end_is_last_day IS NULL AND next_start IS NULL, ended_at::DATE, NULL) AS doubtful_day
    FROM renewals, convention
),

-- The plan held as each of the two days begins. A change on as_of itself is an outcome.
plans AS (
    SELECT
        user_id,
        min(started_at)::DATE AS joined,
        min(plan) FILTER (started_at < as_of AND as_of <= lasts_until) AS plan_before,
        min(plan) FILTER (started_at < horizon_end AND horizon_end <= lasts_until) AS plan_after,
        coalesce(bool_or(plan = 'premium' AND doubtful_day = horizon_end - 1), false) AS in_doubt
    FROM spells, cut_off
    GROUP BY user_id
),

-- A renewal that could not be read would look like churn.
unreadable AS (
    SELECT nfc_normalize(trim(content ->> 'user_id')) AS user_id
    FROM staged_rows
    WHERE outcome <> 'kept'
),

outcomes AS (
    SELECT
        user_id,
        if(plan_before = 'premium', 'churn', 'conversion') AS outcome,
        CASE WHEN plans_known AND NOT in_doubt
            AND NOT EXISTS (FROM unreadable WHERE unreadable.user_id = plans.user_id)
            THEN (plan_before = 'premium') <> (plan_after IS NOT DISTINCT FROM 'premium')
        END AS happened
    FROM plans, cut_off
    WHERE plan_before IS NOT NULL
    UNION ALL
    SELECT user_id, 'inactivity', CASE WHEN listening_known THEN NOT came_back END
    FROM listening, cut_off
    WHERE plays > 0 AND NOT EXISTS (FROM source_notes WHERE topic = 'relative_time')
),

arrivals AS (
    SELECT user_id, least(first_day, joined) AS arrived
    FROM listening
    LEFT JOIN plans USING (user_id)
),

-- The day of arrival is left out: a first event makes it active whatever the user's habit.
histories AS (
    SELECT
        user_id,
        arrived,
        least(coalesce(days_back, 0), 3 * getvariable('outcomes_lookback_days')) AS covered
    FROM arrivals
    ASOF LEFT JOIN covered_days ON arrived < played_on
),

-- Each list runs from the latest third of the user's history to the earliest.
thirds AS (
    SELECT
        user_id,
        [count_if(third = 0), count_if(third = 1), count_if(third = 2)] AS days_by_third,
        [sum(plays * (third = 0)::INTEGER), sum(plays * (third = 1)::INTEGER),
            sum(plays * (third = 2)::INTEGER)] AS plays_by_third
    FROM (
        SELECT user_id, plays, 3 * (days_back - 1) // covered AS third
        FROM daily
        JOIN covered_days USING (played_on)
        JOIN histories USING (user_id)
        WHERE days_back <= covered AND plays > 0
    )
    GROUP BY user_id
)

SELECT
    user_id,
    outcome,
    happened,
    plays,
    active_days,
    earlier_active_days,
    earlier_odd_days,
    as_of - arrived AS tenure_days,
    gs_score,
    herfindahl,
    vector_concentration,
    tag_concentration,
    vector_plays / nullif(plays, 0) AS vector_coverage,
    tag_plays / nullif(plays, 0) AS tag_coverage,
    covered // 3 AS early_covered_days,
    coalesce(days_by_third[3], 0) AS early_listening_days,
    coalesce(plays_by_third[3], 0) AS early_plays,
    (2 * covered + 2) // 3 - (covered + 2) // 3 AS middle_covered_days,
    coalesce(days_by_third[2], 0) AS middle_listening_days,
    coalesce(plays_by_third[2], 0) AS middle_plays,
    (covered + 2) // 3 AS late_covered_days,
    coalesce(days_by_third[1], 0) AS late_listening_days,
    coalesce(plays_by_third[1], 0) AS late_plays
FROM outcomes
JOIN listening USING (user_id)
JOIN histories USING (user_id)
LEFT JOIN thirds USING (user_id)
LEFT JOIN lookback_breadth USING (user_id)
CROSS JOIN cut_off
ORDER BY user_id, outcome
