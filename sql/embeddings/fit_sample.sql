SELECT DISTINCT user_id, item_id, played_at, channel, folded(artist) AS artist_key
FROM (FROM interactions ORDER BY hash(user_id, item_id, played_at, channel) LIMIT 1000)
LEFT JOIN items USING (item_id)
