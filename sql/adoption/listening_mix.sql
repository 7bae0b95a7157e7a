-- It ends before any song counts as new, so adoption never rests on the same streams.
WITH span AS (
    SELECT to_seconds(floor(least(
        28 * 86400,
        0.95 * 86400 * getvariable('diversity_repeat_days'),
        (epoch(max(played_at)) - epoch(min(played_at))) / 4))) AS early
    FROM events
),

starts AS (
    SELECT user_number, to_timestamp(epoch(min(played_at)) + epoch(early)) AS chosen_until
    FROM events, span
    WHERE plays > 0
    GROUP BY user_number, early
),

mixes AS (
    SELECT
        user_number,
        chosen_until,
        sum(events.plays) AS total,
        sum(if(channel = 'organic', events.plays, 0)) AS organic,
        sum(if(kind = 'algorithmic', events.plays, 0)) AS algorithmic,
        sum(if(kind = 'editorial', events.plays, 0)) AS editorial
    FROM events
    JOIN starts USING (user_number)
    JOIN earspan_store.contexts USING (context_number)
    WHERE played_at < chosen_until AND channel <> 'unknown'
    GROUP BY ALL
)

SELECT
    user_id,
    CASE
        WHEN 5 * organic >= 4 * total THEN 'very_organic'
        WHEN 2 * organic >= total THEN 'rather_organic'
        WHEN total - organic - algorithmic - editorial > greatest(algorithmic, editorial) THEN 'programmed'
        WHEN algorithmic >= editorial THEN 'algorithmic'
        ELSE 'editorial'
    END AS listening_mix,
    total AS plays,
    organic / total AS organic_share,
    algorithmic / total AS algorithmic_share,
    editorial / total AS editorial_share,
    chosen_until
FROM mixes
JOIN earspan_store.users USING (user_number)
WHERE total >= getvariable('comparisons_min_streams')
ORDER BY user_id
