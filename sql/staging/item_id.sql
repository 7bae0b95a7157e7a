SELECT coalesce(as_text(item_id), track_id(artist, title)) AS item_id FROM cells
