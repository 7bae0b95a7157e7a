WITH cohorts AS (
    SELECT
        outcome,
        outcome <> 'inactivity' AS from_plans,
        count(user_id) AS at_risk,
        count(happened) FILTER (coalesce(vector_concentration, tag_concentration) IS NOT NULL) AS measured
    FROM (VALUES ('churn'), ('conversion'), ('inactivity')) AS outcomes(outcome)
    LEFT JOIN user_outcomes USING (outcome)
    GROUP BY outcome
)

SELECT
    outcome AS analysis,
    CASE
        WHEN outcome IN (SELECT outcome FROM outcome_effects) THEN NULL
        WHEN from_plans AND NOT EXISTS (FROM subscriptions) THEN 'It needs a subscriptions file.'
        WHEN NOT from_plans AND EXISTS (FROM source_notes WHERE topic = 'relative_time')
        THEN 'This source sampled only users who were still listening at its end, so it is unfit '
            || 'for inactivity.'
        WHEN coalesce(no_times, no_breadth) IS NOT NULL THEN coalesce(no_times, no_breadth)
        WHEN NOT if(from_plans, plans_known, listening_known) THEN format(
            'The data do not cover the horizon from {} to {}, so the outcome is unknown. Move '
                || 'outcomes.as_of, or shorten outcomes.horizon_days.',
            as_of,
            horizon_end - 1)
        WHEN at_risk = 0 AND from_plans THEN format(
            'No listener has a {} row in subscriptions that holds on {}.',
            if(outcome = 'churn', 'premium', 'free'),
            as_of)
        ELSE format(
            'Too little data. Users with a known outcome and {} scorable streams, on two or '
                || 'more of the {} days before {}: {:,}. An effect takes {} of differing breadth, '
                || 'five for each term of its model, and ten with and ten without the outcome. Try '
                || 'another outcomes.as_of or a longer outcomes.lookback_days.',
            getvariable('comparisons_min_streams'),
            as_of - lookback_start,
            as_of,
            measured,
            greatest(50, getvariable('comparisons_min_group_size')))
    END AS lack,
    concat_ws(
        ' ',
        format(
            'An association, among {:,} of {:,} users at risk on {}, over {} days.',
            measured,
            at_risk,
            as_of,
            horizon_end - as_of),
        CASE WHEN from_plans THEN format('The last plan change on file is on {}.', last_plan_change) END,
        'There is no GS-score before that day. ' || no_early_vectors) AS basis
FROM cohorts
CROSS JOIN lacks
LEFT JOIN outcome_window ON true
