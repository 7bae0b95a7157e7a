SELECT
    if(as_flag(skipped) IS NOT NULL OR is_blank(skipped), NULL, 'bad_skipped') AS fault,
    as_flag(skipped) AS skipped
FROM cells
