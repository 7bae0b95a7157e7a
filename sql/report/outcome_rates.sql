SELECT
    outcome,
    measure,
    activity_group::VARCHAR AS activity,
    breadth_group AS breadth,
    users,
    rate,
    rate_low,
    rate_high
FROM outcome_rates
WHERE attribute = 'all'
    AND activity_group IS NOT NULL
    AND breadth_group IS NOT NULL
    AND measure = (SELECT min(measure) FROM outcome_rates)
ORDER BY outcome, activity_group, breadth
