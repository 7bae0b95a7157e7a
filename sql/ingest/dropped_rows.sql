-- In words, or NULL if there are none. What the caller excluded is no news to them.
SELECT string_agg(format('{:,} of {} ({})', row_count, input, outcome), ', ' ORDER BY input, outcome)
FROM (
    SELECT input, outcome, count(*) AS row_count
    FROM staged_rows
    WHERE outcome <> 'kept' AND NOT starts_with(outcome, 'excluded_')
    GROUP BY input, outcome
)
