SELECT
    'narrowness' AS analysis,
    CASE WHEN NOT EXISTS (FROM narrowness)
        THEN coalesce(no_tags, 'It takes two users with different items on two days of one month.')
    END AS lack,
    format('Users compared with the null models: {:,}.', (SELECT max(users) FROM narrowness)) AS basis
FROM lacks
UNION ALL
SELECT
    'saturation',
    CASE WHEN NOT EXISTS (FROM saturation WHERE verdict <> 'too little data')
        THEN coalesce(no_tags, 'Looking for a knee takes 50 users of differing volume, with two days '
            || 'in one month or, without times, no sign of runs.')
    END,
    (SELECT format('Herfindahl against volume: {}.', verdict) FROM saturation WHERE measure = 'herfindahl')
FROM lacks
UNION ALL
SELECT
    'diversity_profiles',
    no_tags,
    if(
        getvariable('diversity_shuffles') = 0,
        'Not calibrated; set diversity.shuffles for that.',
        format('Calibrated by {:,} shuffles.', getvariable('diversity_shuffles')))
FROM lacks
UNION ALL
SELECT
    'collective_diversity',
    no_tags,
    format(
        'Slices compared: {:,}.',
        (SELECT count(matched_users) FROM collective_diversity WHERE hill_order = 2))
FROM lacks
UNION ALL
SELECT
    'discovery',
    CASE WHEN settled = 0 THEN coalesce(no_times, format(
        'No user has listened for longer than {} days.', getvariable('diversity_repeat_days'))) END,
    format('Plays with enough history behind them: {:,}.', settled)
FROM lacks, (SELECT coalesce(max(settled_plays), 0) AS settled FROM exposure)
