-- Stored events, with the places of their ids.
SELECT stored.*, user_index, item_index, context_index
FROM stored
JOIN earspan_store.users USING (user_number)
JOIN earspan_store.items USING (item_number)
JOIN earspan_store.contexts USING (context_number)
