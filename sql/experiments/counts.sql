-- Where the source has no flag, a play that is too short to count is a skip.
WITH judged AS (
    SELECT user_id, plays, coalesce(skipped, if(ms_played IS NULL, NULL, plays = 0)) AS is_skip
    FROM chosen
),

known AS (
    SELECT count(is_skip) > 0 AS sometimes, count(is_skip) = count(*) AS always FROM judged
)

SELECT
    user_id,
    coalesce(sum(plays), 0)::BIGINT AS streams,
    CASE WHEN bool_and(sometimes) THEN coalesce(sum(greatest(plays, 1)) FILTER (is_skip), 0)::BIGINT END
        AS skips,
    CASE WHEN bool_and(always) THEN skips / sum(greatest(plays, 1)) FILTER (plays IS NOT NULL) END
        AS skip_rate,
    count(plays) AS events
FROM period
LEFT JOIN judged USING (user_id)
CROSS JOIN known
GROUP BY user_id
ORDER BY user_id
