-- A row with no trade-off is a ranker as it stands; the others trace a re-ranker's curve.
WITH points AS (
    SELECT * FROM ranker_curve
    UNION ALL BY NAME
    SELECT * EXCLUDE (trade_off) FROM ranker_evaluation WHERE ranker NOT IN (SELECT ranker FROM ranker_curve)
)

SELECT segment, ranker, trade_off, users, ndcg, ndcg_low, ndcg_high, herfindahl, gs_score
FROM points
ORDER BY segment, trade_off IS NULL, ranker, trade_off
