-- The default is not NULL, since list() of no rows is NULL and an empty group is not everyone.
FROM everyone
WHERE (SELECT user_ids::VARCHAR = 'everyone') OR user_id::VARCHAR IN (
    SELECT unnest(CASE WHEN user_ids::VARCHAR <> 'everyone' THEN user_ids::VARCHAR[] END)
)
