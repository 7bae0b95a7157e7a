-- `shard_cells` has each shard's counts, and `artist_cells` each artist's plays. In both, the
-- month and the channel code are -1 where they are not known.
WITH scopes AS (
    SELECT
        month,
        channel_code,
        grain,
        CASE WHEN grain <> 'overall' THEN (
            DATE '1970-01-01' + to_months(if(grain = 'year', month // 12 * 12, month)::INTEGER))::DATE
        END AS first_day,
        channel,
        dense_rank() OVER (ORDER BY grain, first_day, channel) AS scope
    FROM (SELECT DISTINCT month, channel_code FROM shard_cells)
    JOIN (VALUES ('overall'), ('year'), ('month')) AS grains(grain) ON grain = 'overall' OR month >= 0
    JOIN (VALUES ('all', NULL), ('organic', 0), ('programmed', 1)) AS channels(channel, own_code)
        ON coalesce(own_code, channel_code) = channel_code
),

counts AS (
    SELECT scope, grain, first_day, channel, sum(COLUMNS('plays|new_|repeats'))
    FROM shard_cells
    JOIN scopes USING (month, channel_code)
    GROUP BY scope, grain, first_day, channel
),

artist_ranks AS (
    SELECT artist, 100 * (rank() OVER (ORDER BY sum(plays) DESC) - 1) < count(*) OVER () AS on_top
    FROM artist_cells
    GROUP BY artist
),

per_artist AS (
    SELECT scope, artist, sum(plays) AS plays
    FROM artist_cells
    JOIN scopes USING (month, channel_code)
    GROUP BY scope, artist
),

by_artist AS (
    SELECT
        scope,
        count(*) AS artists,
        sum(plays) AS artist_plays,
        sum(plays * plays) AS squares,
        sum(if(on_top, plays, 0)) AS top_plays
    FROM per_artist
    JOIN artist_ranks USING (artist)
    GROUP BY scope
)

SELECT
    grain,
    first_day,
    channel,
    plays,
    tail_plays / plays AS long_tail_share,
    coalesce(artist_plays, 0) / plays AS artist_coverage,
    artists,
    artist_plays * artist_plays / squares AS effective_artists,
    top_plays / artist_plays AS top_artist_share,
    settled_plays,
    new_items / nullif(settled_plays, 0) AS discovery_rate,
    new_artists / nullif(settled_artist_plays, 0) AS artist_discovery_rate,
    repeats / nullif(settled_plays, 0) AS repeat_rate
FROM counts
LEFT JOIN by_artist USING (scope)
ORDER BY scope
