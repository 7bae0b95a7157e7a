-- The file that is furthest over its allowance of malformed rows.
WITH outcomes AS (
    SELECT
        file,
        outcome,
        sum(row_count)::BIGINT AS row_count,
        min(first_position) AS first_position,
        -- Other dropped rows, such as podcasts, are well formed; they just carry nothing to use.
        regexp_matches(outcome, '^(bad|missing|ragged|implausible)_') AS malformed
    FROM staged_outcomes
    GROUP BY file, outcome
),

files AS (
    SELECT
        sum(if(malformed, row_count, 0)) AS rejected,
        floor(sum(row_count) * getvariable('streams_max_rejected_share') + 1e-9) AS allowed,
        format('{} has {:,} rows', file, sum(row_count)::BIGINT) || '; ' || string_agg(
            format('{:,} {} (first at row {})', row_count, outcome, first_position),
            ', ' ORDER BY row_count DESC, outcome
        ) FILTER (malformed)
            || if(bool_or(outcome = 'bad_time'), '. Write times like 2024-01-31 18:30', '')
            || if(bool_or(outcome = 'bad_rounded_id'),
                '. Ids such as 4.82E+15 were rounded as numbers: export them again as text', '')
            || if(bool_or(outcome = 'bad_event_type'),
                '. If every row is a play, set columns.events.event_type to none', '')
            || '. Mend those rows, or raise the setting to load the rest.' AS note
    FROM outcomes
    GROUP BY file
    UNION ALL
    SELECT 0, 0, NULL
)

SELECT rejected, 0, allowed, note
FROM files
ORDER BY rejected > allowed DESC, rejected DESC, note
LIMIT 1
