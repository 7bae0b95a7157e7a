SELECT streams.user AS sequence, item
FROM streams
GROUP BY sequence, item
ORDER BY seeded(sequence), sequence, seeded(concat(sequence, ':', item))
