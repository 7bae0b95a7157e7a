-- Users with a list, split into shards by how many rows each has.
WITH loads AS (
    SELECT user_id, listed + coalesce(heard, 0) AS load
    FROM (SELECT user_id, count(*) AS listed FROM entries GROUP BY user_id)
    LEFT JOIN (SELECT user_id, count(*) AS heard FROM interactions GROUP BY user_id) USING (user_id)
)

SELECT
    user_id,
    row_number() OVER by_id - 1 AS listed_user,
    ((sum(load) OVER by_id - load) // getvariable('events_per_shard'))::BIGINT AS shard
FROM loads
WINDOW by_id AS (ORDER BY user_id)
