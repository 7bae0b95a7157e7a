-- `chosen`, which has the columns of interactions, with numbers for its text.
SELECT chosen.*, user_number, item_number, context_number, user_index, item_index, context_index
FROM chosen
JOIN earspan_store.users USING (user_id)
JOIN earspan_store.items USING (item_id)
JOIN earspan_store.contexts AS known
    ON known.context IS NOT DISTINCT FROM chosen.context
    AND known.channel = chosen.channel
    AND known.kind IS NOT DISTINCT FROM chosen.kind
