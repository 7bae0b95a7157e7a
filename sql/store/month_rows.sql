-- The events that arrive, and those of the same months that stay, with what they are sorted by.
SELECT
    * REPLACE (plays::INTEGER AS plays, source_plays::INTEGER AS source_plays),
    (12 * year(played_on) + month(played_on))::SMALLINT AS month
FROM (
    SELECT numbered.* EXCLUDE (file, user_id, item_id, context, channel, kind), file_number
    FROM numbered
    JOIN earspan_store.files USING (file)
    UNION ALL BY NAME
    SELECT staying.*, user_index, item_index, context_index
    FROM staying
    JOIN earspan_store.users USING (user_number)
    JOIN earspan_store.items USING (item_number)
    JOIN earspan_store.contexts USING (context_number)
)
