WITH parsed AS (
    SELECT
        batch AS cells,
        as_text(experiment) AS experiment,
        as_text(user_id) AS user_id,
        as_text(arm) AS arm,
        as_time(started_at) AS started_at,
        is_placeholder_time(ended_at) AS is_open,
        as_time(ended_at) AS ended_at
    FROM batch
)

SELECT
    cells,
    CASE
        WHEN experiment IS NULL THEN 'missing_experiment'
        WHEN user_id IS NULL THEN 'missing_user'
        WHEN arm IS NULL THEN 'missing_arm'
        WHEN is_placeholder_time(cells.started_at) THEN 'missing_start'
        WHEN started_at IS NULL OR (NOT is_open AND ended_at IS NULL) THEN 'bad_time'
    END AS fault,
    experiment,
    user_id,
    arm,
    started_at,
    if(is_open, NULL, ended_at) AS ended_at
FROM parsed
