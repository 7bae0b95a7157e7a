SELECT
    dataset.*,
    is_current,
    strftime(built_at AT TIME ZONE 'UTC', '%Y-%m-%d %H:%M UTC') AS built,
    (SELECT count(*) FROM check_results) AS rules,
    (SELECT count(*) FROM check_results WHERE passed) AS rules_passed
FROM dataset, table_status
WHERE table_name = 'report'
