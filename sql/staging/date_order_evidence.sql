WITH fields AS (
    SELECT
        file,
        row_number,
        cell,
        regexp_extract(cell, '\d+')::INTEGER AS first,
        regexp_extract(cell, '[/.-](\d+)', 1)::INTEGER AS second,
        regexp_extract(cell, '[/.-]\d+[/.-](\d+)', 1) AS third,
        regexp_matches(cell, '^\s*\d+\.') AS dotted
    FROM written
    WHERE regexp_matches(cell, '^\s*\d\d?[/.-]\d\d?[/.-]\d')
)

SELECT
    -- Nobody writes the month first with dots.
    bool_or(second <= 12 AND (first BETWEEN 13 AND 31 OR dotted)) AS day_first,
    bool_or(first <= 12 AND second BETWEEN 13 AND 31) AS month_first,
    -- 24/03/01 to 24/03/28 could be days of 2024, or 24 March in 28 years.
    bool_and(len(third) = 2) AND count(DISTINCT third) > count(DISTINCT first)
        AND bool_or(first > 12) AS year_first,
    min({row_number: row_number, cell: cell, file: file}) FILTER (first <> second) AS example
FROM fields
