SELECT
    dataset.*,
    is_current,
    strftime(built_at AT TIME ZONE 'UTC', '%Y-%m-%d %H:%M UTC') AS built
FROM dataset, table_status
WHERE table_name = 'report'
