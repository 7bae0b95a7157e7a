-- Arriving events as one undated event for each user and item.
SELECT
    user_id,
    item_id,
    sum(plays)::BIGINT AS plays,
    sum(plays)::BIGINT AS source_plays,
    NULL::TIMESTAMPTZ AS played_at,
    NULL::DATE AS played_on,
    NULL::BIGINT AS ms_played,
    NULL::BOOLEAN AS skipped,
    NULL::VARCHAR AS context,
    'unknown' AS channel,
    NULL::VARCHAR AS kind,
    'events' AS file,
    true AS own_rule
FROM events
GROUP BY user_id, item_id
