WITH audiences AS (
    SELECT attribute, value, count(DISTINCT user_number) AS users
    FROM (
        FROM attribute_exposure
        WHERE grain = 'all' AND channel = 'all'
        QUALIFY row_number() OVER (PARTITION BY attribute ORDER BY plays DESC, value) <= 8
    )
    JOIN item_attributes USING (attribute, value)
    JOIN earspan_store.items USING (item_id)
    JOIN earspan_store.events USING (item_number)
    WHERE events.plays > 0
    GROUP BY ALL
)

SELECT attribute, value, users, share, share_at_least, share_at_most
FROM attribute_exposure
JOIN audiences USING (attribute, value)
WHERE grain = 'all' AND channel = 'all'
ORDER BY attribute, share DESC, value
