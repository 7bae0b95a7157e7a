SELECT
    ranker,
    user_id,
    row_number() OVER (PARTITION BY ranker, user_id ORDER BY min(place), item_id) AS rank,
    item_id
FROM staged_recommendations
GROUP BY ranker, user_id, item_id
