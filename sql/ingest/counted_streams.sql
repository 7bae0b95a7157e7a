WITH outcomes AS (
    SELECT
        CASE
            WHEN outcome <> 'kept' THEN outcome
            WHEN NOT long_enough(ms_played, own_rule) THEN 'shorter than streams.min_seconds'
            WHEN plays = 0 THEN 'with no plays'
        END AS why_not,
        count(*) AS row_count
    FROM staged_all_events
    GROUP BY why_not
),

totals AS (
    SELECT
        coalesce(sum(row_count), 0)::BIGINT AS rows_read,
        coalesce(sum(row_count) FILTER (why_not IS NULL), 0) AS counted,
        string_agg(format('{:,} {}', row_count, why_not), ', ' ORDER BY why_not) AS reasons
    FROM outcomes
)

SELECT
    counted,
    1,
    NULL,
    concat(
        format('{:,} row{} read, 0 music plays', rows_read, if(rows_read = 1, '', 's')),
        ' (' || reasons || ')',
        '.')
FROM totals
