WITH lent AS (
    SELECT
        folded(coalesce(tags.artist, names.artist)) AS artist_key,
        tag_key,
        tag,
        sum(coalesce(strength, 1) ORDER BY strength) AS strength
    FROM staged_borrowed_item_tags AS tags
    LEFT JOIN (SELECT DISTINCT item_id, artist FROM staged_borrowed_items) AS names USING (item_id)
    GROUP BY ALL
)

SELECT item_id, tag_key, tag, strength, false AS borrowed
FROM staged_item_tags
UNION ALL
-- Only for a project with no tags of its own: two sources' strengths are on different scales.
SELECT item_id, tag_key, tag, strength, true
FROM lent
JOIN items ON folded(items.artist) = artist_key
WHERE NOT EXISTS (FROM staged_item_tags) AND NOT EXISTS (FROM staged_artist_tags)
UNION ALL
SELECT item_id, tag_key, tag, strength, true
FROM staged_artist_tags AS tags
JOIN items ON folded(items.artist) = folded(tags.artist)
WHERE item_id NOT IN (SELECT item_id FROM staged_item_tags)
