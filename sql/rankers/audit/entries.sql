WITH lists AS (
    SELECT 'input' AS origin, ranker, user_id, rank, item_id FROM recommendations
    UNION ALL
    SELECT 'earspan', ranker, user_id, rank, item_id FROM ranked_lists
)

SELECT *, dense_rank() OVER (ORDER BY origin, ranker) - 1 AS ranker_index
FROM lists
WHERE rank <= getvariable('rankers_list_length')
