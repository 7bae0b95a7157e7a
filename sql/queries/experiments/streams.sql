SELECT streams.user, session, time, item, side, plays, user_seed
FROM streams
ORDER BY ALL
