SELECT file, position, ranker, user_id, place AS rank, item_id
FROM staged_recommendations
QUALIFY count(DISTINCT item_id) OVER (PARTITION BY ranker, user_id, place) > 1
