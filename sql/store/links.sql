SELECT user_index, item_index, events.plays::DOUBLE
FROM earspan_store.events
JOIN earspan_store.users USING (user_number)
JOIN earspan_store.items USING (item_number)
