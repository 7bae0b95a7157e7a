-- By month for a short history, else by year.
SELECT
    strftime(first_day, '%Y-%m')[:if(grain = 'year', 4, 7)] AS period,
    settled_plays AS plays,
    discovery_rate AS first_listen,
    greatest(0, 1 - discovery_rate - repeat_rate) AS return,
    repeat_rate AS repeat,
    1 AS users
FROM exposure
WHERE channel = 'all'
    AND settled_plays >= getvariable('diversity_sample_size')
    AND grain = (SELECT if(count(*) > 36, 'year', 'month') FROM exposure WHERE grain = 'month' AND channel = 'all')
ORDER BY first_day
