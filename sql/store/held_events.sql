-- Every event that the project holds, with the file that it came from.
SELECT
    file, user_id, item_id, played_at, played_on, source_plays AS plays, ms_played, skipped, context,
    own_rule, NULL::VARCHAR AS artist, NULL::VARCHAR AS title, false AS is_copy
FROM earspan_store.events
JOIN earspan_store.files USING (file_number)
JOIN earspan_store.users USING (user_number)
JOIN earspan_store.items USING (item_number)
JOIN earspan_store.contexts USING (context_number)
UNION ALL BY NAME
SELECT * REPLACE (is_copy IS TRUE AS is_copy) FROM earspan_store.events_set_aside
