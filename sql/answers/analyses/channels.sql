SELECT
    'channel_diversity' AS analysis,
    no_channels AS lack,
    format(
        '{:.1f}% of plays have a known channel.',
        (SELECT 100 * sum(plays) FILTER (channel <> 'unknown') / sum(plays) FROM contexts)) AS basis
FROM lacks
UNION ALL
SELECT
    'channel_gap',
    CASE WHEN NOT EXISTS (FROM channel_gap) THEN coalesce(no_channels, no_breadth, format(
        'No user has {} scorable streams in both channels, each on two days of one month.',
        getvariable('comparisons_min_streams'))) END,
    (
        SELECT format(
            'Users compared: {:,}, on pairs of {}.',
            max(users),
            arg_max(replace(sampling, 'both', 'days or undated streams'), (users, measure)))
        FROM channel_gap
    )
FROM lacks
