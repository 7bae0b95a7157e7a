WITH parsed AS (
    SELECT
        is_placeholder_time(started_at) AS has_no_start,
        as_time(started_at) AS started_at,
        is_placeholder_time(ended_at) AS is_open,
        as_time(ended_at) AS ended_at
    FROM cells
)

SELECT
    CASE
        WHEN has_no_start THEN 'missing_start'
        WHEN started_at IS NULL OR (NOT is_open AND ended_at IS NULL) THEN 'bad_time'
    END AS fault,
    started_at,
    if(is_open, NULL, ended_at) AS ended_at
FROM parsed
