SELECT user_id, item_id, played_at, played_on, events.plays::BIGINT AS plays, ms_played, skipped,
    context, channel, kind
FROM earspan_store.events
JOIN earspan_store.users USING (user_number)
JOIN earspan_store.items USING (item_number)
JOIN earspan_store.contexts USING (context_number)
