SELECT
    'adoption' AS analysis,
    CASE WHEN NOT EXISTS (FROM adoption) THEN coalesce(no_times, no_channels, format(
        'It takes organic listening, and {} users who find a song {} days after their first stream '
            || '(diversity.repeat_days) and {} before the log ends (diversity.adoption_days).',
        getvariable('comparisons_min_group_size'),
        getvariable('diversity_repeat_days'),
        getvariable('diversity_adoption_days'))) END AS lack,
    (
        SELECT format('Discoveries followed: {:,}.', sum(discoveries)::BIGINT)
        FROM adoption
        WHERE level = 'channel' AND attribute = 'all'
    ) AS basis
FROM lacks
UNION ALL
SELECT
    'listening_mix',
    CASE WHEN NOT EXISTS (FROM user_listening_mix) THEN coalesce(no_times, no_channels, format(
        'It takes both channels, and users with {} streams in their first weeks.',
        getvariable('comparisons_min_streams'))) END,
    (SELECT format('Users in a group: {:,}.', count(*)) FROM user_listening_mix)
FROM lacks
