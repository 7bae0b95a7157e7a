SELECT
    if(number BETWEEN 0 AND 1e9 AND number = floor(number), NULL, 'bad_plays') AS fault,
    try_cast(number AS BIGINT) AS plays
FROM (SELECT if(is_blank(plays), 1, as_number(plays)) AS number FROM cells)
