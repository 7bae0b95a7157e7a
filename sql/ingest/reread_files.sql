-- Whether each file still has its plays, whatever their times. It is alike if it has all of them and
-- more. Or if its last event is gone, so that all may be read otherwise, and it has nearly all of
-- them, or as many events of no later time.
WITH sides AS (
    SELECT file, hash(user_id, item_id) AS play, played_at, true AS is_old
    FROM held
    WHERE list_contains(getvariable('compared_files'), file)
    UNION ALL
    SELECT file, hash(user_id, item_id), played_at, false FROM present
),

plays AS (
    SELECT
        file,
        count(*) FILTER (is_old) AS before,
        count(*) FILTER (NOT is_old) AS after,
        max(played_at) FILTER (is_old) AS old_last,
        min(played_at) FILTER (NOT is_old) AS new_first,
        bool_or(NOT is_old AND played_at = old_end) AND old_last = max(old_end) AS has_old_end
    FROM sides
    JOIN (SELECT file, max(played_at) AS old_end FROM sides WHERE is_old GROUP BY file) USING (file)
    GROUP BY file, play
)

SELECT
    file,
    CASE
        WHEN bool_and(before = after) THEN 'same'
        WHEN bool_and(before <= after) THEN 'alike'
        WHEN bool_or(has_old_end) THEN NULL
        WHEN sum(least(before, after)) >= 0.9 * sum(before) THEN 'alike'
        WHEN sum(before) = sum(after) AND (min(new_first) > max(old_last)) IS NOT TRUE THEN 'alike'
    END
FROM plays
GROUP BY file
