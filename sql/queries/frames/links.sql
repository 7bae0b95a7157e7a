SELECT user_index, item_index, sum(plays)::DOUBLE AS plays
FROM interactions
JOIN user_index USING (user_id)
JOIN item_index USING (item_id)
GROUP BY user_index, item_index
