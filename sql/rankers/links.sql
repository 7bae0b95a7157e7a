-- Each user's plays of each song before the test: all of them, and those before validation too.
SELECT
    shard,
    user_index,
    item_index,
    sum(plays)::DOUBLE AS before_test,
    coalesce(sum(plays) FILTER (part = 'training'), 0)::DOUBLE AS before_validation
FROM parts
JOIN user_index USING (user_id)
JOIN item_index USING (item_id)
WHERE part <> 'test' AND plays > 0
GROUP BY shard, user_index, item_index
ORDER BY shard, user_index, item_index
