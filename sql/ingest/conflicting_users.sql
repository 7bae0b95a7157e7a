-- The rows of users who have two values for one attribute. Most users have one row.
SELECT DISTINCT user_id, file, position
FROM user_cells
WHERE user_id IN (SELECT user_id FROM staged_users GROUP BY user_id HAVING count(*) > 1)
QUALIFY count(DISTINCT value) OVER (PARTITION BY user_id, attribute) > 1
ORDER BY file, position
