SELECT
    batch AS cells,
    CASE WHEN as_text(batch.item_id) IS NULL THEN 'missing_item' END AS fault,
    as_text(item_id) AS item_id,
    as_text(title) AS title,
    as_text(artist) AS artist
FROM batch
