-- The songs that a seeded sample of users played in one part. Each had played something before it.
-- A song that is not in the past at all has no item_index.
WITH known AS (
    SELECT user_index, item_index
    FROM past_links
    WHERE if($part = 'test', before_test, before_validation) > 0
),

played AS (
    SELECT DISTINCT user_index, user_seed, item_id, item_index
    FROM parts
    JOIN user_index USING (user_id)
    LEFT JOIN item_index USING (item_id)
    WHERE part = $part AND plays > 0 AND ($anywhere OR item_id IN (FROM playlist_songs))
)

SELECT user_index, coalesce(played.item_index, -1) AS item_index
FROM played
SEMI JOIN known USING (user_index)
ANTI JOIN (FROM known WHERE NOT $repeats) USING (user_index, item_index)
QUALIFY dense_rank() OVER (ORDER BY user_seed, user_index) <= $users
