SELECT
    if(number BETWEEN 0 AND 1e15 OR is_blank(ms_played), NULL, 'bad_ms_played') AS fault,
    try_cast(floor(number) AS BIGINT) AS ms_played
FROM (SELECT ms_played, as_number(ms_played) AS number FROM cells)
