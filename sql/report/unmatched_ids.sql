-- Inputs whose ids are almost all unknown to the events, and that know almost none of theirs.
WITH given AS (
    SELECT DISTINCT 'tags' AS input, 'item' AS kind, item_id AS id FROM source_tags
    UNION ALL
    SELECT 'vectors', 'item', item_id FROM item_vectors
    UNION ALL
    SELECT 'items', 'item', item_id FROM items
    UNION ALL
    SELECT DISTINCT 'playlists', 'item', item_id FROM playlists
    UNION ALL
    SELECT DISTINCT 'recommendations', 'item', item_id FROM recommendations
    UNION ALL
    SELECT DISTINCT 'recommendations', 'user', user_id FROM recommendations
    UNION ALL
    SELECT DISTINCT 'users', 'user', user_id FROM user_attributes
    UNION ALL
    SELECT DISTINCT 'subscriptions', 'user', user_id FROM subscriptions
    UNION ALL
    SELECT DISTINCT 'assignments', 'user', user_id FROM assignments
    UNION ALL
    SELECT DISTINCT 'artists', 'artist', name FROM source_attributes WHERE level = 'artist'
),

heard AS (
    SELECT 'item' AS kind, item_id AS id FROM earspan_store.items
    UNION ALL
    SELECT 'user', user_id FROM earspan_store.users
    UNION ALL
    SELECT DISTINCT 'artist', artist_key(artist)
    FROM earspan_store.items LEFT JOIN items USING (item_id)
    WHERE EXISTS (FROM source_attributes WHERE level = 'artist')
)

SELECT input, kind, count(*) AS ids, count(heard.id) AS matched
FROM given
LEFT JOIN heard USING (kind, id)
JOIN (SELECT kind, count(*) AS known FROM heard GROUP BY kind) USING (kind)
GROUP BY input, kind, known
HAVING matched < 0.05 * least(ids, known)
ORDER BY input, kind
