WITH listening AS (
    SELECT
        user_id,
        min(played_on) AS first_day,
        coalesce(sum(plays) FILTER (played_on >= lookback_start AND played_on < as_of), 0) AS plays,
        count(DISTINCT played_on) FILTER (played_on >= lookback_start AND played_on < as_of)
            AS active_days,
        count(DISTINCT played_on) FILTER (played_on < lookback_start) AS earlier_active_days,
        count(DISTINCT played_on) FILTER (played_on < lookback_start AND (as_of - played_on) % 2 = 1)
            AS earlier_odd_days,
        bool_or(played_on >= as_of AND played_on < horizon_end) AS came_back
    FROM interactions, cut_off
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
    FROM rejected_rows
    WHERE input = 'subscriptions'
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
)

SELECT
    user_id,
    outcome,
    happened,
    plays,
    active_days,
    earlier_active_days,
    earlier_odd_days,
    as_of - least(first_day, joined) AS tenure_days,
    gs_score,
    herfindahl
FROM outcomes
JOIN listening USING (user_id)
LEFT JOIN plans USING (user_id)
LEFT JOIN lookback_breadth USING (user_id)
CROSS JOIN cut_off
ORDER BY user_id, outcome
