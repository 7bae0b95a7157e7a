-- Shards follow from the data alone, so the number of threads cannot change a sum.
SELECT
    user_id,
    row_number() OVER by_id - 1 AS user_index,
    (seeded(user_id) >> 32)::BIGINT AS user_seed,
    ((sum(count(*)) OVER by_id - count(*)) // getvariable('events_per_shard'))::BIGINT AS shard
FROM chosen
GROUP BY user_id
WINDOW by_id AS (ORDER BY user_id)
