WITH sizes AS (
    SELECT
        getvariable('comparisons_min_group_size') AS fewest_users,
        getvariable('comparisons_min_streams') AS fewest_streams
),

cuts AS (
    FROM (
        SELECT attribute, segment FROM breadth_distribution
        UNION
        SELECT attribute, segment FROM channel_contrasts
    )
    WHERE attribute <> 'all' AND segment <> 'unknown'
)

SELECT
    'breadth_distribution' AS analysis,
    CASE WHEN NOT EXISTS (FROM breadth_distribution) THEN format(
        'It takes {} users with a stream (comparisons.min_group_size).', fewest_users) END AS lack,
    (SELECT format('Users: {:,}.', max(users)) FROM breadth_distribution) AS basis
FROM sizes
UNION ALL
SELECT
    'channel_contrasts',
    CASE WHEN NOT EXISTS (FROM channel_contrasts) THEN coalesce(no_channels, no_breadth, format(
        'No two channels or contexts share {} users with {} scorable streams in each, on two '
            || 'days of one month.',
        fewest_users,
        fewest_streams)) END,
    (
        SELECT format(
            'Pairs of slices compared: {}, with up to {:,} users.',
            count(DISTINCT (level, baseline, compared)),
            max(users))
        FROM channel_contrasts
    )
FROM lacks, sizes
UNION ALL
SELECT
    'segments',
    CASE
        WHEN EXISTS (FROM cuts) THEN NULL
        WHEN NOT EXISTS (FROM user_attributes)
        THEN 'It needs a users file with attributes, such as country.'
        WHEN len(getvariable('comparisons_cut_by')) = 0
        THEN 'Name attributes of the users file in comparisons.cut_by.'
        ELSE format(
            'No value is shared by {} listeners. Check that events and users use the same ids.',
            fewest_users)
    END,
    (
        SELECT format(
            'Cut by {}. Groups of fewer than {} users are withheld.',
            string_agg(DISTINCT attribute, ', ' ORDER BY attribute),
            getvariable('comparisons_min_group_size'))
        FROM cuts
    )
FROM sizes
