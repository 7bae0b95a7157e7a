SELECT {'month': month, 'channel': channel} AS slice, item_id, own.plays
FROM (
    SELECT date_trunc('month', played_on)::DATE AS month, channel, item_number, sum(events.plays) AS plays
    FROM events
    JOIN earspan_store.contexts USING (context_number)
    GROUP BY ALL
) AS own
JOIN earspan_store.items USING (item_number)
