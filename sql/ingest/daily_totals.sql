-- Every day from the log's first to its last, empty ones included.
WITH known AS (
    SELECT
        item_number,
        item_id IN (SELECT item_id FROM item_tags) AS is_tagged,
        item_id IN (SELECT item_id FROM item_embeddings WHERE list_dot_product(vector, vector) > 0)
            AS is_embedded
    FROM earspan_store.items
),

by_listener AS (
    SELECT played_on, count(*) AS events FROM earspan_store.events GROUP BY played_on, user_number
),

listeners AS (
    SELECT played_on, count(*) AS listeners, sum(events * events) AS squares
    FROM by_listener
    GROUP BY played_on
),

totals AS (
    SELECT
        played_on,
        count(*) AS events,
        max(played_at) AS latest,
        sum(plays)::BIGINT AS plays,
        sum(plays * is_tagged::INTEGER)::BIGINT AS tagged,
        sum(plays * is_embedded::INTEGER)::BIGINT AS embedded,
        sum(plays * is_unknown::INTEGER)::BIGINT AS unknown
    FROM earspan_store.events
    JOIN known USING (item_number)
    JOIN (SELECT context_number, channel = 'unknown' AS is_unknown FROM earspan_store.contexts)
        USING (context_number)
    GROUP BY played_on
),

by_day AS (
    FROM totals JOIN listeners USING (played_on)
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
