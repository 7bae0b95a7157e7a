SELECT
    shard,
    listed_user,
    item_index,
    sum(plays)::DOUBLE AS plays,
    (seeded(concat('audit:', user_id, ':', item_id)) >> 11) / 2 ** 53 AS uniform
FROM interactions
JOIN listed_users USING (user_id)
JOIN item_index USING (item_id)
WHERE plays > 0
GROUP BY shard, listed_user, item_index, user_id, item_id
ORDER BY shard
