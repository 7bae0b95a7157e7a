-- A repeated row is harmless, and is kept once.
SELECT user_id, plan, started_at, ended_at, file, position
FROM staged_subscriptions
QUALIFY row_number() OVER (
    PARTITION BY user_id, plan, started_at, ended_at ORDER BY file, position) = 1
ORDER BY user_id, started_at, ended_at, plan
