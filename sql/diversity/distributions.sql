WITH user_nodes AS (
    FROM user_degrees
    UNION ALL BY NAME
    SELECT volume, richness, shannon, herfindahl, berger_parker FROM user_diversity
),

tag_nodes AS (
    SELECT items, volume, richness, shannon, herfindahl, berger_parker
    FROM tag_degrees
    JOIN tag_diversity USING (tag_key)
),

measured AS (
    SELECT 'user' AS node, measure, value
    FROM (SELECT COLUMNS(*)::DOUBLE FROM user_nodes) UNPIVOT (value FOR measure IN (COLUMNS(*)))
    UNION ALL
    SELECT 'item', measure, value
    FROM (SELECT COLUMNS(*)::DOUBLE FROM item_degrees) UNPIVOT (value FOR measure IN (COLUMNS(*)))
    UNION ALL
    SELECT 'tag', measure, value
    FROM (SELECT COLUMNS(*)::DOUBLE FROM tag_nodes) UNPIVOT (value FOR measure IN (COLUMNS(*)))
),

binned AS (
    SELECT
        node,
        measure,
        -- So that a diversity of 3, computed as 2.999..., is in the bin that starts at 3.
        value * (1 + 1e-12) AS nudged,
        -- A count's bins are at least 1 wide.
        greatest(
            10 ** (floor(log10(nudged)) - 1),
            if(measure IN ('shannon', 'herfindahl', 'berger_parker'), 0, 1)) AS width,
        round(floor(nudged / width) * width, 1) AS bin_from
    FROM measured
)

SELECT
    node,
    measure,
    bin_from,
    round(bin_from + width, 1) AS bin_to,
    count(*) AS nodes,
    sum(count(*)) OVER (PARTITION BY node, measure ORDER BY bin_from DESC)
        / sum(count(*)) OVER (PARTITION BY node, measure) AS share_at_least
FROM binned
GROUP BY node, measure, bin_from, width
ORDER BY node, measure, bin_from
