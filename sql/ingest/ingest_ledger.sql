SELECT file, input, outcome, count(*) AS row_count
FROM staged_rows
GROUP BY ALL
ORDER BY ALL
