-- A repeated row is harmless. An attribute with two values for a user has none.
SELECT user_id, attribute, min(value) AS value
FROM user_cells
GROUP BY user_id, attribute
HAVING min(value) = max(value)
ORDER BY ALL
