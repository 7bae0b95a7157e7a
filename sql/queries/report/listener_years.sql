SELECT
    level,
    year,
    complete,
    plays,
    richness_at_size AS different,
    herfindahl_at_size AS effective,
    1 AS users
FROM user_year_level_diversity
JOIN periods ON grain = 'year' AND year(first_day) = year
WHERE herfindahl_at_size IS NOT NULL
ORDER BY level, year
