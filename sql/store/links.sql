SELECT user_index, item_index, links.plays
FROM (
    SELECT user_number, item_number, sum(plays)::DOUBLE AS plays FROM earspan_store.events GROUP BY ALL
) AS links
JOIN earspan_store.users USING (user_number)
JOIN earspan_store.items USING (item_number)
