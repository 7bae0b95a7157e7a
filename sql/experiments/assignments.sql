-- A user who is listed again in the same arm is in it from the first start to the last end.
SELECT
    experiment,
    user_id,
    arm,
    min(started_at) AS started_at,
    if(bool_or(ended_at IS NULL), NULL, max(ended_at)) AS ended_at,
    min(file) AS file,
    arg_min(position, (file, position)) AS position
FROM staged_assignments
GROUP BY experiment, user_id, arm
ORDER BY experiment, user_id, arm
