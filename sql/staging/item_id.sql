SELECT CASE WHEN id IS NULL THEN 'missing_item' WHEN is_rounded(id) THEN 'bad_rounded_id' END AS fault,
    id AS item_id
FROM (SELECT coalesce(as_id(item_id), track_id(as_text(artist), as_text(title))) AS id FROM cells)
