-- As for the figure before it.
WITH latest AS (
    FROM experiments
    SEMI JOIN experiment_effects USING (experiment)
    ORDER BY first_day DESC, experiment
    LIMIT 5
),

lifts AS (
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
JOIN latest USING (experiment)
WHERE lift IS NOT NULL
    AND coalesce(least(treatment_coverage, control_coverage), 1) >= getvariable('least_coverage')
    AND list_position(arms, control) IN (1, list_position(arms, treatment) - 1)
ORDER BY first_day DESC, experiment, list_position(arms, treatment), list_position(arms, control) DESC, metric
