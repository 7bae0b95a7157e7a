SELECT
    playlist_id,
    row_number() OVER (PARTITION BY playlist_id ORDER BY place, file, staged.position) AS position,
    item_id
FROM staged_playlists AS staged
