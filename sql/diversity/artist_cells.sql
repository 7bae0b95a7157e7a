WITH months AS (
    SELECT DISTINCT first_day AS played_on, datediff('month', DATE '1970-01-01', first_day) AS month
    FROM earspan_store.partitions
),

channel_codes AS (
    SELECT context_number, CASE channel WHEN 'organic' THEN 0 WHEN 'programmed' THEN 1 ELSE -1 END AS channel_code
    FROM earspan_store.contexts
)

SELECT coalesce(month, -1)::INTEGER AS month, channel_code, artist_index AS artist, sum(plays) AS plays
FROM earspan_store.events
JOIN item_artists USING (item_number)
JOIN channel_codes USING (context_number)
LEFT JOIN months USING (played_on)
WHERE plays > 0
GROUP BY ALL
