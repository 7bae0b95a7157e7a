SELECT
    batch AS cells,
    CASE
        WHEN as_text(batch.ranker) IS NULL THEN 'missing_ranker'
        WHEN as_text(batch.user_id) IS NULL THEN 'missing_user'
        WHEN as_item(batch.item_id, batch.artist, title) IS NULL THEN 'missing_item'
        -- A fraction is a score, which would turn the list upside down.
        WHEN as_number(rank) IS NULL OR as_number(rank) < 0 OR as_number(rank) % 1 <> 0 THEN 'bad_rank'
    END AS fault,
    as_text(ranker) AS ranker,
    as_text(user_id) AS user_id,
    as_number(rank) AS place,
    as_item(item_id, artist, title) AS item_id
FROM batch
