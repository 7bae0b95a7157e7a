-- Fleiss's kappa: how much more often than by chance two streams with one vector share a channel.
WITH by_item AS (
    SELECT item_id, count(*) AS streams, count(*) FILTER (channel = 'organic') AS organic
    FROM interactions
    WHERE plays > 0 AND channel <> 'unknown'
    GROUP BY item_id
),

by_vector AS (
    SELECT sum(streams) AS n, sum(organic) AS k
    FROM by_item
    JOIN item_embeddings USING (item_id)
    GROUP BY vector
    HAVING n > 1
)

SELECT 1 - sum(k * (n - k) / (n - 1) ORDER BY n, k) * sum(n) / nullif(sum(k) * sum(n - k), 0)
FROM by_vector
