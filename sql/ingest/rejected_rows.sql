SELECT file, input, position, outcome, content
FROM staged_rows
WHERE outcome <> 'kept'
ORDER BY ALL
