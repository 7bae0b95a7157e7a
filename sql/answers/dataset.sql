WITH per_item AS (
    SELECT
        plays,
        item_id IN (SELECT item_id FROM item_tags) AS tagged,
        item_id IN (SELECT item_id FROM item_embeddings WHERE list_dot_product(vector, vector) > 0)
            AS embedded
    FROM earspan_store.items
),

catalogue AS (
    SELECT
        count(*) AS items,
        sum(plays) AS plays,
        count(*) FILTER (tagged AND plays > 0) AS tagged_items,
        count(*) FILTER (embedded AND plays > 0) AS embedded_items,
        sum(if(tagged, plays, 0)) / nullif(sum(plays), 0) AS tag_coverage,
        sum(if(embedded, plays, 0)) / nullif(sum(plays), 0) AS vector_coverage
    FROM per_item
),

listening AS (
    SELECT
        (SELECT count(*) FROM earspan_store.users) AS users,
        count(*) AS events,
        count(*) - count(played_on) AS undated_events,
        count(*) FILTER (plays = 0) AS short_events,
        min(played_on) AS first_day,
        max(played_on) AS last_day
    FROM earspan_store.events
)

SELECT
    getvariable('simulated') AS simulated,
    getvariable('timezone') AS timezone,
    users,
    items,
    events,
    undated_events,
    short_events,
    plays,
    first_day,
    last_day,
    nullif(getvariable('complete_until')::DATE, last_day) AS complete_until,
    tagged_items,
    tag_coverage,
    embedded_items,
    vector_coverage
FROM listening, catalogue
