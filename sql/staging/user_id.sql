SELECT CASE WHEN id IS NULL THEN 'missing_user' WHEN is_rounded(id) THEN 'bad_rounded_id' END AS fault,
    id AS user_id
FROM (SELECT as_id(user_id) AS id FROM cells)
