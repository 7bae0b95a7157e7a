SELECT
    batch AS cells,
    CASE
        WHEN as_item(batch.item_id, batch.artist, title) IS NULL THEN 'missing_item'
        WHEN coalesce(batch.tag_key, '') = '' THEN 'empty_tag'
        WHEN NOT is_blank(batch.strength) AND NOT coalesce(as_number(batch.strength) >= 0, false)
            THEN 'bad_strength'
    END AS fault,
    as_item(item_id, artist, title) AS item_id,
    as_text(artist) AS artist,
    tag_key,
    as_text(tag) AS tag,
    as_number(strength) AS strength
FROM batch
