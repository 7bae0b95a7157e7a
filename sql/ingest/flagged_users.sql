WITH days AS (
    SELECT user_number, played_on, sum(plays) AS plays, sum(ms_played) / 3.6e6 AS hours
    FROM earspan_store.events
    GROUP BY user_number, played_on
),

judged AS (
    SELECT *, CASE
        -- Six years without a pause.
        WHEN played_on IS NULL THEN if(plays > 1000000, 'over a million undated plays', NULL)
        -- A day has 25 hours when the clocks go back.
        WHEN hours > 25 THEN 'over 25 hours in a day'
        WHEN plays > 1440 THEN 'over a stream a minute for a whole day'
    END AS reason
    FROM days
)

SELECT user_id, reason, count(played_on) AS days, sum(judged.plays) AS plays
FROM judged
JOIN earspan_store.users USING (user_number)
WHERE reason IS NOT NULL
GROUP BY user_id, reason
ORDER BY user_id, reason
