WITH marked AS (
    SELECT file, row_number, name, trim(cell) AS cell FROM written WHERE regexp_matches(cell, '[.,]')
),

readings AS (
    SELECT
        file,
        row_number,
        cell,
        point_number(cell) IS NOT NULL AS reads_with_point,
        point_number(translate(cell, ',.', '.,')) IS NOT NULL AS reads_with_comma,
        name IN ('plays', 'ms_played') AS is_count,
        -- Beside plays of 1 and 35, the mark in 1,200 or 1.200 sets off thousands.
        name = 'plays' AND EXISTS (
            FROM written WHERE name = 'plays' AND regexp_full_match(cell, '\d{1,3}')
        ) AS among_whole_numbers,
        regexp_full_match(cell, '[+-]?(0[.,]\d+|\d+[.,]\d+[eE][+-]?\d+)') AS mark_is_decimal
    FROM marked
)

SELECT
    bool_or(reads_with_point AND CASE
        WHEN mark_is_decimal THEN '.' IN cell
        ELSE NOT reads_with_comma OR (among_whole_numbers AND ',' IN cell)
    END) AS point,
    bool_or(reads_with_comma AND CASE
        WHEN mark_is_decimal THEN ',' IN cell
        ELSE NOT reads_with_point OR (among_whole_numbers AND '.' IN cell)
    END) AS comma,
    -- 1.234 is in doubt as a count, and in a file with semicolons, as decimal-comma locales save them.
    min({row_number: row_number, cell: cell, file: file}) FILTER (
        reads_with_comma AND (',' IN cell OR is_count OR getvariable('semicolons'))
    ) AS example
FROM readings
