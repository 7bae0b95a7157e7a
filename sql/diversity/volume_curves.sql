WITH scores AS (
    SELECT
        volume,
        richness::DOUBLE AS richness,
        shannon,
        herfindahl,
        berger_parker,
        herfindahl_expected,
        baseline,
        song_uniform,
        tag_related,
        user_dependent,
        without_taste
    FROM user_diversity
    JOIN user_null_models USING (user_id)
),

bins AS (
    SELECT
        measure,
        min(volume) AS volume_from,
        max(volume) AS volume_to,
        median(volume) AS volume,
        count(*) AS users,
        -- Summed in order, so that threads cannot change the last digit.
        list_avg(list_sort(list(score))) AS mean,
        quantile_cont(score, [0.05, 0.3, 0.7, 0.95]) AS p
    FROM scores UNPIVOT (score FOR measure IN (COLUMNS(* EXCLUDE (volume))))
    GROUP BY measure, floor(10 * log10(volume))
)

SELECT * EXCLUDE (p), p[1] AS p5, p[2] AS p30, p[3] AS p70, p[4] AS p95
FROM bins
ORDER BY measure, volume_from
