-- The head is that of the exposure table. A song that nobody played is in the tail.
WITH played AS (
    SELECT
        item_id,
        count(DISTINCT user_id) AS listeners,
        rank() OVER (ORDER BY sum(plays) DESC) - 1
            >= round(getvariable('diversity_head_share') * count(*) OVER (), 6) AS in_tail
    FROM interactions
    WHERE plays > 0
    GROUP BY item_id
)

SELECT
    coalesce(listeners, 0)::DOUBLE AS listeners,
    coalesce(in_tail, true)::DOUBLE AS in_tail,
    if(folded(artist) IS NULL, -1, dense_rank() OVER (ORDER BY folded(artist) NULLS LAST) - 1) AS artist
FROM item_index
LEFT JOIN played USING (item_id)
LEFT JOIN items USING (item_id)
ORDER BY item_index
