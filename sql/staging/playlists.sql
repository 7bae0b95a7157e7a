SELECT
    batch AS cells,
    CASE
        WHEN as_text(batch.playlist_id) IS NULL THEN 'missing_playlist'
        WHEN as_item(batch.item_id, batch.artist, title) IS NULL THEN 'missing_item'
        WHEN NOT is_blank(position) AND as_number(position) IS NULL THEN 'bad_position'
    END AS fault,
    as_text(playlist_id) AS playlist_id,
    as_item(item_id, artist, title) AS item_id,
    as_number(position) AS place
FROM batch
