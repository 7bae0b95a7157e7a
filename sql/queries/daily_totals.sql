-- Every day from the log's first to its last, empty ones included.
WITH by_listener AS (
    SELECT
        played_on,
        count(*) AS events,
        max(played_at) AS latest,
        sum(plays) AS plays,
        sum(if(item_id IN (SELECT item_id FROM item_tags), plays, 0)) AS tagged,
        sum(if(item_id IN (
            SELECT item_id FROM item_embeddings WHERE list_dot_product(vector, vector) > 0
        ), plays, 0)) AS embedded,
        sum(if(channel = 'unknown', plays, 0)) AS unknown
    FROM interactions
    WHERE played_on IS NOT NULL
    GROUP BY played_on, user_id
),

by_day AS (
    SELECT
        played_on,
        count(*) AS listeners,
        sum(events * events) AS squares,
        max(latest) AS latest,
        sum(events)::BIGINT AS events,
        sum(plays)::BIGINT AS plays,
        sum(tagged)::BIGINT AS tagged,
        sum(embedded)::BIGINT AS embedded,
        sum(unknown)::BIGINT AS unknown
    FROM by_listener
    GROUP BY played_on
),

calendar AS (
    SELECT
        min(played_on) + unnest(range(max(played_on) - min(played_on) + 1))::INTEGER AS played_on,
        max(played_on) AS last_day
    FROM by_day
)

SELECT
    played_on AS first_day,
    -- The last day has ended if it has an event in its last hour.
    (played_on < last_day OR hour(latest) = 23)::INTEGER AS days,
    coalesce(events, 0) AS events,
    coalesce(events, 0)::DOUBLE AS events_per_day,
    coalesce(listeners, 0) AS listeners,
    coalesce(squares, 0)::DOUBLE AS squares,
    coalesce(plays, 0) AS plays,
    [coalesce(tagged, 0), coalesce(embedded, 0), coalesce(unknown, 0)] AS parts
FROM calendar
LEFT JOIN by_day USING (played_on)
ORDER BY played_on
