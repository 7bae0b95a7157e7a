-- Files whose listener has the name of one in `kept`, and none of the plays held under that name.
SELECT DISTINCT file
FROM present
WHERE user_id IN (SELECT user_id FROM kept)
    AND user_id NOT IN (SELECT user_id FROM present SEMI JOIN held USING (user_id, item_id, played_at))
ORDER BY file
