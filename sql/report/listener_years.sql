SELECT
    level,
    year,
    complete,
    plays,
    richness_at_size AS different,
    herfindahl_at_size AS effective,
    1 AS users
FROM covered_levels
JOIN periods USING (grain)
WHERE grain = 'year' AND year(first_day) = year
ORDER BY level, year
