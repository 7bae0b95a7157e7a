SELECT
    batch AS cells,
    CASE
        WHEN as_text(batch.experiment) IS NULL THEN 'missing_experiment'
        WHEN as_text(batch.user_id) IS NULL THEN 'missing_user'
        WHEN as_text(batch.arm) IS NULL THEN 'missing_arm'
        WHEN as_time(batch.started_at) IS NULL OR as_time(batch.ended_at) IS NULL THEN 'bad_time'
    END AS fault,
    as_text(experiment) AS experiment,
    as_text(user_id) AS user_id,
    as_text(arm) AS arm,
    as_time(started_at) AS started_at,
    as_time(ended_at) AS ended_at
FROM batch
