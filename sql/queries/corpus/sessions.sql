-- Sessions are shuffled, or the last users would weigh most.
SELECT (streams.user << 32) + session AS sequence, item
FROM streams
WHERE session >= 0
ORDER BY
    seeded(concat(streams.user, ':', session)),
    sequence,
    time,
    seeded(concat(streams.user, ':', session, ':', item))
