-- `undated` are the plays of each value that belong to no month.
SELECT
    {
        'grain': grain,
        'first_day': CASE WHEN grain <> 'all' THEN date_trunc(if(grain = 'year', 'year', 'month'), month)::DATE END,
        'channel': if(pooled, 'all', channel)
    } AS slice,
    attribute,
    value,
    sum(plays::DECIMAL(30, 12))::DOUBLE AS plays
FROM (FROM attribute_month_plays UNION ALL BY NAME FROM undated)
JOIN (VALUES ('all'), ('year'), ('month')) AS grains(grain) ON grain = 'all' OR month IS NOT NULL
CROSS JOIN (VALUES (true), (false)) AS channels(pooled)
GROUP BY ALL
