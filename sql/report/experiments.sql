-- The five latest experiments. Each arm against the first, and against the one before it.
WITH latest AS (
    FROM experiments
    SEMI JOIN experiment_effects USING (experiment)
    ORDER BY first_day DESC, experiment
    LIMIT 5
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
    treatment_users,
    control_users,
    least(treatment_users, control_users) AS users,
    caveat
FROM experiment_effects
JOIN latest USING (experiment)
WHERE metric IN ('streams', 'skips', 'diversity', 'tag_diversity')
    AND lift IS NOT NULL
    AND coalesce(least(treatment_coverage, control_coverage), 1) >= getvariable('least_coverage')
    AND list_position(arms, control) IN (1, list_position(arms, treatment) - 1)
ORDER BY
    first_day DESC,
    experiment,
    list_position(arms, treatment),
    list_position(arms, control) DESC,
    segment,
    metric
