-- Fleiss's kappa: how much more often than by chance two streams with one vector share a channel.
WITH by_item AS (
    SELECT item_number, count(*) AS streams, count(*) FILTER (channel = 'organic') AS organic
    FROM earspan_store.events
    JOIN earspan_store.contexts USING (context_number)
    WHERE events.plays > 0 AND channel <> 'unknown'
    GROUP BY item_number
),

by_vector AS (
    SELECT sum(streams) AS n, sum(organic) AS k
    FROM by_item
    JOIN earspan_store.items USING (item_number)
    JOIN item_embeddings USING (item_id)
    GROUP BY vector
    HAVING n > 1
)

SELECT 1 - sum(k * (n - k) / (n - 1) ORDER BY n, k) * sum(n) / nullif(sum(k) * sum(n - k), 0)
FROM by_vector
