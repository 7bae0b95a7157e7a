SELECT
    'diversity_over_time' AS analysis,
    no_times AS lack,
    format('The events span {:,} days; {:,} are undated.', last_day - first_day + 1, undated_events)
        AS basis
FROM lacks, dataset
UNION ALL
SELECT
    'stability',
    CASE WHEN NOT EXISTS (FROM stability) THEN coalesce(no_times, no_breadth, format(
        'No two consecutive years share {} users, of differing breadth, with {} scorable streams '
            || 'in each.',
        getvariable('comparisons_min_users'),
        getvariable('comparisons_min_streams'))) END,
    (
        SELECT format(
            'Pairs of years compared: {}, with up to {:,} users.', count(DISTINCT year), max(users))
        FROM stability
    )
FROM lacks
UNION ALL
SELECT
    'stability_details',
    CASE WHEN NOT EXISTS (FROM stability_details) THEN coalesce(no_times, no_breadth, format(
        'No pair of periods shares {} users, of differing breadth, with {} '
            || 'scorable streams in each.',
        getvariable('comparisons_min_group_size'),
        getvariable('comparisons_min_streams'))) END,
    (
        SELECT format('Pairs of periods: {}.', count(DISTINCT (grain, first_day, lag)))
        FROM stability_details
    )
FROM lacks
UNION ALL
SELECT
    'context_shifts',
    CASE WHEN NOT EXISTS (FROM context_shifts) THEN coalesce(
        no_times,
        no_breadth,
        CASE WHEN (SELECT count(*) FROM contexts WHERE plays > 0) < 2
            THEN 'It needs streams in more than one context.'
        END,
        format(
            'No two consecutive periods have {} users who broaden and {} who narrow, each a quarter '
                || 'of those with four listening days and {} scorable streams in both.',
            getvariable('comparisons_min_group_size'),
            getvariable('comparisons_min_group_size'),
            getvariable('comparisons_min_streams'))) END,
    (
        SELECT format(
            'Pairs of {}s: {}, with up to {:,} users who broaden.',
            min(grain),
            count(DISTINCT first_day),
            max(broadening_users))
        FROM context_shifts
    )
FROM lacks
UNION ALL
SELECT
    'stability_by_lag',
    CASE WHEN NOT EXISTS (FROM stability_by_lag) THEN coalesce(no_times, no_breadth, format(
        'No two complete weeks or months share {} users, of differing breadth, with {} scorable '
            || 'streams in each.',
        getvariable('comparisons_min_group_size'),
        getvariable('comparisons_min_streams'))) END,
    (
        SELECT string_agg(format('Up to {} {}s apart.', lag, grain), ' ' ORDER BY grain)
        FROM (SELECT grain, max(lag) AS lag FROM stability_by_lag GROUP BY grain)
    )
FROM lacks
UNION ALL
SELECT
    'weekly_diversity',
    CASE WHEN NOT EXISTS (FROM user_week_diversity) THEN coalesce(
        no_times, 'In a log of half a year or more, it takes diversity.weeks = true.') END,
    (SELECT format('Weeks: {:,}.', count(DISTINCT week)) FROM user_week_diversity)
FROM lacks
