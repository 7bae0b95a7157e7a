-- 1 if there is any. Only if there is none are all rows counted, to say why.
WITH found AS MATERIALIZED (
    SELECT count(*) AS counted
    FROM (FROM staged_events WHERE plays > 0 AND long_enough(ms_played, own_rule) LIMIT 1)
),

outcomes AS (
    SELECT
        CASE
            WHEN outcome <> 'kept' THEN outcome
            WHEN NOT long_enough(ms_played, own_rule) THEN 'shorter than streams.min_seconds'
            WHEN plays = 0 THEN 'with no plays'
        END AS why_not,
        count(*) AS row_count
    FROM staged_all_events, (FROM found WHERE counted = 0)
    GROUP BY why_not
),

totals AS (
    SELECT
        coalesce(sum(row_count), 0)::BIGINT AS rows_read,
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
FROM totals, found
