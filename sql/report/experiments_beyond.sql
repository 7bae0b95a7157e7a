WITH lifts AS (
    SELECT * REPLACE ('organic_' || metric AS metric)
    FROM experiment_channel_effects
    WHERE channel = 'organic' AND segment = 'all' AND metric IN ('streams', 'tag_diversity')
    UNION ALL BY NAME
    SELECT *, 'all' AS segment, 'all_' || level || 's' AS metric FROM experiment_collective
)

SELECT
    experiment,
    treatment,
    control,
    segment,
    metric,
    lift,
    lift_low,
    lift_high,
    least(treatment_users, control_users) AS users,
    caveat
FROM lifts
JOIN shown_pairs USING (experiment, treatment, control)
WHERE lift IS NOT NULL
    AND coalesce(least(treatment_coverage, control_coverage), 1) >= getvariable('least_coverage')
ORDER BY place, segment, metric
