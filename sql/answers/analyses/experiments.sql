WITH found AS (
    SELECT
        count(*) AS experiments,
        count(*) FILTER (experiment IN (SELECT experiment FROM experiment_effects)) AS analysed,
        string_agg(experiment || ': ' || caveat, ' ' ORDER BY experiment) AS caveats,
        min(no_segments) AS no_segments
    FROM experiments
),

judged AS (
    SELECT
        *,
        CASE
            WHEN experiments = 0 THEN 'It needs an assignments file.'
            WHEN analysed = 0 THEN coalesce(no_times, caveats)
        END AS no_effects
    FROM found, lacks
)

SELECT
    'experiments' AS analysis,
    no_effects AS lack,
    concat_ws(' ', format('Experiments analysed: {} of {}.', analysed, experiments), caveats) AS basis
FROM judged
UNION ALL
SELECT
    'experiment_segments',
    CASE WHEN NOT EXISTS (FROM experiment_effects WHERE segment <> 'all') THEN coalesce(
        no_effects,
        no_segments,
        format(
            'A segment takes {} users in each arm who have {} scorable streams in the {} days before.',
            getvariable('comparisons_min_group_size'),
            getvariable('comparisons_min_streams'),
            getvariable('experiments_pre_period_days')))
    END,
    (
        SELECT format(
            '{:,} of {:,} users have a segment, from the {} days before their experiment.',
            count(segment),
            count(*),
            getvariable('experiments_pre_period_days'))
        FROM experiment_users
    )
FROM judged
UNION ALL
SELECT
    'experiment_skips',
    CASE WHEN NOT EXISTS (FROM experiment_effects WHERE metric = 'skips')
        THEN coalesce(no_effects, 'The events have no values of skipped or ms_played.')
    END,
    'A skip is flagged as one or, where there is no flag, is too short to count as a stream.'
FROM judged
UNION ALL
SELECT
    'experiment_diversity',
    CASE WHEN NOT EXISTS (FROM experiment_effects WHERE metric LIKE '%diversity') THEN coalesce(
        no_effects,
        no_breadth,
        format(
            'It takes {} users in each arm with scorable streams on two days of the experiment.',
            getvariable('comparisons_min_group_size')))
    END,
    'Among users with two days or more, weighted so that the arms are alike in who that is.'
FROM judged
