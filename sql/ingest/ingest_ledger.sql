SELECT file, input, outcome, sum(row_count) AS row_count
FROM staged_outcomes
GROUP BY ALL
ORDER BY ALL
