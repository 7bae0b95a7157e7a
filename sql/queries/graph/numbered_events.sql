-- The events as the integers that shards hold. What is not known is -1.
SELECT
    shard,
    user_index AS user,
    user_seed,
    coalesce(epoch_us(played_at), 0) AS time,
    coalesce(played_on - DATE '1970-01-01', -1) AS day,
    item_index AS item,
    context_number::INTEGER AS context,
    CASE events.channel WHEN 'organic' THEN 0 WHEN 'programmed' THEN 1 ELSE -1 END AS side,
    events.plays,
    coalesce(ms_played, -1) AS ms_played
FROM interactions AS events
JOIN user_index USING (user_id)
JOIN item_index USING (item_id)
JOIN context_list
    ON context_list.context IS NOT DISTINCT FROM events.context
    AND context_list.channel = events.channel
    AND context_list.kind IS NOT DISTINCT FROM events.kind
