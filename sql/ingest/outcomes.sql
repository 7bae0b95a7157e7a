SELECT file, input, outcome, count(*) AS row_count, min(position) AS first_position
FROM staged
GROUP BY ALL
ORDER BY ALL
