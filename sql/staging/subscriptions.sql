WITH parsed AS (
    SELECT
        batch AS cells,
        as_text(user_id) AS user_id,
        lower(as_text(plan)) AS plan,
        as_time(started_at) AS started_at,
        is_placeholder_time(ended_at) AS is_open,
        as_time(ended_at) AS ended_at
    FROM batch
)

SELECT
    cells,
    CASE
        WHEN user_id IS NULL THEN 'missing_user'
        WHEN plan IS NULL OR plan NOT IN ('free', 'premium') THEN 'bad_plan'
        WHEN is_placeholder_time(cells.started_at) THEN 'missing_start'
        WHEN started_at IS NULL OR (NOT is_open AND ended_at IS NULL) THEN 'bad_time'
    END AS fault,
    user_id,
    plan,
    started_at,
    if(is_open, NULL, ended_at) AS ended_at
FROM parsed
