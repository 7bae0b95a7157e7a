WITH named AS (
    SELECT * REPLACE (if(origin < max(origin) OVER (), ranker || ' (Earspan)', ranker) AS ranker)
    FROM ranker_audit
    ORDER BY origin DESC, ranker
    LIMIT 30
)

SELECT ranker, 'gs_score' AS measure, gs_score_users AS users, gs_score_narrower AS share,
    gs_score_narrower_low AS share_low, gs_score_narrower_high AS share_high
FROM named
WHERE gs_score_narrower IS NOT NULL
UNION ALL
SELECT ranker, 'herfindahl', herfindahl_users, herfindahl_narrower, herfindahl_narrower_low, herfindahl_narrower_high
FROM named
WHERE herfindahl_narrower IS NOT NULL
UNION ALL
SELECT ranker, 'popularity', users - unknown_users, popularity_bias, popularity_bias_low, popularity_bias_high
FROM named
WHERE popularity_bias IS NOT NULL
ORDER BY measure, ranker
