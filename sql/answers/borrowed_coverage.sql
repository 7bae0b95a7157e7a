WITH artists AS (
    SELECT
        folded(artist) AS artist_key,
        sum(plays) AS plays,
        bool_or(item_id IN (SELECT item_id FROM source_tags WHERE borrowed)) AS tags,
        bool_or(item_id IN (SELECT item_id FROM item_vectors WHERE borrowed)) AS vectors
    FROM (SELECT item_id, plays FROM earspan_store.items WHERE plays > 0)
    LEFT JOIN items USING (item_id)
    GROUP BY artist_key
),

matches AS (
    SELECT 'tags' AS borrowed, artist_key, plays, tags AS matched FROM artists
    UNION ALL
    SELECT 'vectors', artist_key, plays, vectors FROM artists
)

SELECT
    borrowed,
    count(artist_key) AS artists,
    count_if(matched) AS matched_artists,
    sum(if(matched, plays, 0)) / sum(plays) AS play_coverage
FROM matches
GROUP BY borrowed
HAVING getvariable('borrows') OR bool_or(matched)
