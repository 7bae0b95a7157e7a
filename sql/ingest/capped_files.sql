-- Files of so many latest plays for each user, in which one has moved on. Such a file keeps its
-- first event for as long as that event's user has fewer.
WITH busiest AS (
    SELECT
        file, user_id, is_old, min(played_at) AS first_time, max(played_at) AS last_time,
        sum(hash(item_id)) AS items
    FROM (
        SELECT file, user_id, item_id, played_at, true AS is_old
        FROM held
        WHERE list_contains(getvariable('compared_files'), file)
        UNION ALL
        SELECT file, user_id, item_id, played_at, false FROM present
    )
    GROUP BY file, user_id, is_old
    QUALIFY count(*) = max(count(*)) OVER (PARTITION BY file)
)

SELECT DISTINCT file
FROM busiest AS old
JOIN busiest AS new USING (file, user_id)
WHERE old.is_old AND new.first_time > old.first_time AND new.last_time > old.last_time
    AND new.items <> old.items
