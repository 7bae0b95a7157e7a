WITH links AS (
    FROM chosen
    SEMI JOIN item_tags USING (item_id)
    WHERE plays > 0
),

-- `per_play` is the chance that a walk from the tag crosses one play of the item.
edges AS (
    SELECT *, weight / sum(weight) OVER (PARTITION BY tag_key) / item_plays AS per_play
    FROM item_tags
    JOIN (
        SELECT item_id, sum(plays) AS item_plays, sum(plays * plays) AS squared_plays
        FROM links
        GROUP BY item_id
    ) USING (item_id)
),

totals AS (
    SELECT tag_key, sum(item_plays) AS volume, sum(per_play * per_play * squared_plays) AS same_link
    FROM edges
    GROUP BY tag_key
),

collisions AS (
    SELECT coalesce(sum(n * (n - 1)) / nullif(sum(n) * (sum(n) - 1), 0), 0) AS same_user
    FROM (SELECT count(*) AS n FROM links GROUP BY user_id)
),

orders AS (
    SELECT
        tag_key,
        count(*) AS richness,
        exp(-sum(p * ln(p))) AS shannon,
        1 / sum(p * p) AS herfindahl,
        1 / max(p) AS berger_parker
    FROM (
        SELECT tag_key, sum(plays * per_play) AS p
        FROM links
        JOIN edges USING (item_id)
        GROUP BY tag_key, user_id
    )
    GROUP BY tag_key
)

SELECT
    tag_key,
    tag,
    volume::BIGINT AS volume,
    richness,
    shannon,
    herfindahl,
    berger_parker,
    1 / (same_link + (1 - same_link) * same_user) AS herfindahl_expected,
    herfindahl / herfindahl_expected AS herfindahl_calibrated
FROM totals
JOIN orders USING (tag_key)
JOIN tag_vocabulary USING (tag_key)
CROSS JOIN collisions
