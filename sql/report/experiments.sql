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
JOIN shown_pairs USING (experiment, treatment, control)
WHERE metric IN ('streams', 'skips', 'diversity', 'tag_diversity')
    AND lift IS NOT NULL
    AND coalesce(least(treatment_coverage, control_coverage), 1) >= getvariable('least_coverage')
ORDER BY place, segment, metric
