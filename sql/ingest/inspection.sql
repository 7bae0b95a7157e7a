WITH outcomes AS (
    SELECT outcome, count(*) AS row_count
    FROM staged_rows
    WHERE input = 'events' OR NOT EXISTS (FROM staged_rows WHERE input = 'events')
    GROUP BY outcome
),

ledger AS (
    SELECT
        coalesce(sum(row_count), 0)::BIGINT AS rows_read,
        coalesce(sum(row_count) FILTER (outcome = 'kept'), 0)::BIGINT AS rows_kept,
        map_from_entries(list((outcome, row_count) ORDER BY outcome) FILTER (outcome <> 'kept'))
            AS dropped
    FROM outcomes
),

listening AS (
    SELECT
        count(DISTINCT user_id) AS users,
        count(DISTINCT item_id) AS items,
        coalesce(sum(plays) FILTER (long_enough(ms_played, own_rule)), 0)::BIGINT AS plays,
        strftime(min(played_at) AT TIME ZONE 'UTC', '%Y-%m-%dT%H:%M:%SZ') AS first,
        strftime(max(played_at) AT TIME ZONE 'UTC', '%Y-%m-%dT%H:%M:%SZ') AS last
    FROM staged_events
)

SELECT rows_read, rows_kept, users, items, plays, first, last, dropped
FROM ledger, listening
