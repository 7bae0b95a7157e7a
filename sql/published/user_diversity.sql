WITH edges AS (
    SELECT item_id, tag_key, weight / sum(weight) OVER (PARTITION BY item_id) AS chance
    FROM item_tags
),

tagged AS (
    SELECT item_id, count(*) AS tags, sum(chance * chance) AS overlap FROM edges GROUP BY item_id
),

-- Calibration is against all of the listening, so choosing users changes no user's values.
audiences AS (
    SELECT item_id, overlap, count(*) AS listeners
    FROM everyone
    JOIN tagged USING (item_id)
    WHERE plays > 0
    GROUP BY ALL
),

collisions AS (
    SELECT
        same / links AS same,
        coalesce((pairs - same) / nullif(links * (links - 1), 0), 0) AS different
    FROM (SELECT sum(listeners)::DOUBLE AS links, sum(listeners * overlap) AS same FROM audiences),
    (
        SELECT sum(reach * reach) AS pairs
        FROM (
            SELECT sum(listeners * chance) AS reach
            FROM audiences
            JOIN edges USING (item_id)
            GROUP BY tag_key
        )
    )
),

totals AS (
    SELECT
        user_id,
        sum(plays) AS all_plays,
        nullif(sum(plays * tags), 0) AS volume,
        nullif(sum(plays * sign(tags)), 0) AS tagged_plays,
        sum(plays * plays * sign(tags)) AS squared_plays
    FROM chosen
    LEFT JOIN tagged USING (item_id)
    GROUP BY user_id
),

walk AS (
    SELECT user_id, sum(plays * chance) / any_value(tagged_plays) AS p
    FROM chosen
    JOIN edges USING (item_id)
    JOIN totals USING (user_id)
    WHERE plays > 0
    GROUP BY user_id, tag_key
),

orders AS (
    SELECT
        user_id,
        count(*) AS richness,
        exp(-sum(p * ln(p))) AS shannon,
        1 / sum(p * p) AS herfindahl,
        1 / max(p) AS berger_parker
    FROM walk
    GROUP BY user_id
)

SELECT
    user_id,
    all_plays::BIGINT AS plays,
    volume::BIGINT AS volume,
    richness,
    shannon,
    herfindahl,
    berger_parker,
    1 / (different + (same - different) * squared_plays / tagged_plays ** 2) AS herfindahl_expected,
    herfindahl / herfindahl_expected AS herfindahl_calibrated,
    CASE WHEN EXISTS (FROM item_tags)
         THEN coalesce(tagged_plays, 0) / nullif(all_plays, 0) END AS tag_coverage
FROM totals
LEFT JOIN orders USING (user_id)
CROSS JOIN collisions
