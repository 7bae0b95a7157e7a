-- The first row of each spelling, where a slip of the hand would split a ranker's lists.
SELECT ranker, file, position
FROM (SELECT DISTINCT ON (ranker) ranker, file, position FROM staged_recommendations ORDER BY file, position)
QUALIFY count(*) OVER (PARTITION BY loosely_spelled(ranker)) > 1
ORDER BY file, position
