-- `shard_cells` has each shard's counts. There, -1 is undated, unknown or without an artist.
WITH cells AS (
    SELECT
        CASE WHEN month >= 0 THEN (DATE '1970-01-01' + to_months(month::INTEGER))::DATE END AS month,
        CASE side WHEN 0 THEN 'organic' WHEN 1 THEN 'programmed' END AS channel,
        nullif(artist, -1) AS artist,
        * EXCLUDE (month, side, artist)
    FROM (
        SELECT month, side, artist, sum(COLUMNS(* EXCLUDE (month, side, artist)))
        FROM shard_cells
        GROUP BY month, side, artist
    )
),

artist_ranks AS (
    SELECT artist, 100 * (rank() OVER (ORDER BY sum(plays) DESC) - 1) < count(*) OVER () AS on_top
    FROM cells
    WHERE artist IS NOT NULL
    GROUP BY artist
),

per_artist AS (
    SELECT
        grain,
        CASE grain WHEN 'month' THEN month WHEN 'year' THEN date_trunc('year', month)::DATE END
            AS first_day,
        scope,
        artist,
        sum(plays) AS plays,
        sum(tail_plays) AS tail_plays,
        sum(settled_plays) AS settled_plays,
        sum(new_items) AS new_items,
        sum(new_artists) AS new_artists,
        sum(repeats) AS repeats
    FROM cells
    JOIN (VALUES ('overall'), ('year'), ('month')) AS grains(grain)
        ON grain = 'overall' OR month IS NOT NULL
    JOIN (VALUES ('all'), ('organic'), ('programmed')) AS scopes(scope) ON scope IN ('all', channel)
    GROUP BY grain, first_day, scope, artist
),

known AS (
    SELECT
        per_artist.*,
        on_top,
        if(artist IS NULL, NULL, plays) AS artist_plays,
        if(artist IS NULL, NULL, settled_plays) AS settled_artist_plays
    FROM per_artist
    LEFT JOIN artist_ranks USING (artist)
)

SELECT
    grain,
    first_day,
    scope AS channel,
    sum(plays) AS plays,
    sum(tail_plays) / sum(plays) AS long_tail_share,
    coalesce(sum(artist_plays), 0) / sum(plays) AS artist_coverage,
    nullif(count(artist), 0) AS artists,
    sum(artist_plays) * sum(artist_plays) / sum(artist_plays * artist_plays) AS effective_artists,
    sum(if(on_top, plays, 0)) / sum(artist_plays) AS top_artist_share,
    sum(settled_plays) AS settled_plays,
    sum(new_items) / nullif(sum(settled_plays), 0) AS discovery_rate,
    sum(new_artists) / nullif(sum(settled_artist_plays), 0) AS artist_discovery_rate,
    sum(repeats) / nullif(sum(settled_plays), 0) AS repeat_rate
FROM known
GROUP BY grain, first_day, scope
ORDER BY grain, first_day, scope
