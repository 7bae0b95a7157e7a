WITH scores AS (
    FROM (
        SELECT CASE WHEN count(*) = 0 THEN error('explain_user: no user has that id')
            ELSE any_value(user_id) END AS user_id
        FROM user_diversity
        WHERE user_id = of_user::VARCHAR
    )
    LEFT JOIN user_diversity USING (user_id)
),

heard AS (
    SELECT item_id, sum(plays)::DOUBLE AS plays
    FROM interactions
    WHERE user_id = of_user::VARCHAR AND plays > 0
    GROUP BY item_id
),

overview AS (
    SELECT
        unnest(['score', 'score', 'score', 'score', 'coverage', 'coverage']) AS part,
        unnest(['herfindahl', 'herfindahl_calibrated', 'gs_score', 'diversity_percentile',
            'tags', 'vectors']) AS name,
        unnest([herfindahl, herfindahl_calibrated, gs_score, diversity_percentile,
            tag_coverage, vector_coverage]) AS value,
        unnest([1, 2, 3, 4, 1, 2]) AS rank,
        plays
    FROM scores
),

tags AS (
    SELECT tag AS name, sum(plays * chance) AS plays
    FROM (
        SELECT tag_key, plays, weight / sum(weight) OVER (PARTITION BY item_id) AS chance
        FROM item_tags
        JOIN heard USING (item_id)
    )
    JOIN tag_vocabulary USING (tag_key)
    GROUP BY tag_key, tag
),

artists AS (
    SELECT first(artist ORDER BY plays DESC, artist) AS name, sum(plays) AS plays
    FROM heard
    JOIN items USING (item_id)
    WHERE artist IS NOT NULL
    GROUP BY lower(nfc_normalize(regexp_replace(replace(artist, '’', ''''), '[\s\pZ]+', ' ', 'g')))
),

-- With C the sum of the plays' vectors and U that of their unit vectors, the GS-score is
-- U.C / (|C| plays). Each item's row holds those sums without it.
axes AS (
    SELECT
        item_id,
        plays,
        sum(plays) OVER (PARTITION BY axis) - plays AS other_plays,
        sum(plays * norm) OVER (PARTITION BY axis) AS longest_centre,
        sum(plays * x) OVER (PARTITION BY axis) - plays * x AS centre,
        sum(plays * x / norm) OVER (PARTITION BY axis) - plays * x / norm AS unit_sum
    FROM (
        SELECT item_id, plays, sqrt(list_dot_product(vector, vector)) AS norm,
            unnest(vector) AS x, unnest(range(len(vector))) AS axis
        FROM item_embeddings
        JOIN heard USING (item_id)
    )
    WHERE norm > 0
),

pulls AS (
    SELECT
        item_id,
        plays,
        (SELECT gs_score FROM scores)
            - sum(centre * unit_sum) / sqrt(sum(centre * centre)) / any_value(other_plays) AS pull
    FROM axes
    GROUP BY item_id, plays
    HAVING any_value(other_plays) > 0 AND sqrt(sum(centre * centre)) > 1e-9 * max(longest_centre)
),

parts AS (
    SELECT part, rank, name, NULL AS item_id, plays, value FROM overview
    UNION ALL
    SELECT 'tag', row_number() OVER (ORDER BY round(plays, 9) DESC, name), name, NULL, plays,
        plays / sum(plays) OVER ()
    FROM tags
    UNION ALL
    SELECT 'artist', row_number() OVER (ORDER BY plays DESC, name), name, NULL, plays,
        plays / sum(plays) OVER ()
    FROM artists
    UNION ALL
    SELECT
        if(pull > 0, 'narrowing song', 'broadening song'),
        row_number() OVER (PARTITION BY pull > 0 ORDER BY round(abs(pull), 12) DESC, item_id),
        coalesce(artist || ': ' || title, title, item_id),
        item_id,
        plays,
        pull
    FROM pulls
    LEFT JOIN items USING (item_id)
    WHERE abs(pull) > 1e-12
)

SELECT part, rank, name, value, plays, item_id
FROM parts
WHERE rank <= how_many OR part IN ('score', 'coverage')
ORDER BY
    list_position(['score', 'coverage', 'tag', 'artist', 'narrowing song', 'broadening song'], part),
    rank
