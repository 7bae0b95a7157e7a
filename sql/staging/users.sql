SELECT
    batch AS cells,
    CASE WHEN as_text(batch.user_id) IS NULL THEN 'missing_user' END AS fault,
    as_text(user_id) AS user_id,
    attributes
FROM batch
