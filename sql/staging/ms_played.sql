SELECT
    if(number BETWEEN 0 AND 1e15 OR (is_blank(ms_played) AND is_blank(seconds_played)),
        NULL, 'bad_ms_played') AS fault,
    try_cast(floor(number) AS BIGINT) AS ms_played
FROM (
    SELECT *, coalesce(as_number(ms_played), round(1000 * as_number(seconds_played))) AS number
    FROM cells
)
