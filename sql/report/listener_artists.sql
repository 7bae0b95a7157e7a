-- A NULL year is the whole log.
WITH heard AS (
    SELECT
        -- The macro folded, spelled out so that this runs in any client.
        lower(nfc_normalize(trim(regexp_replace(replace(artist, '’', ''''), '[\s\pZ]+', ' ', 'g')))) AS artist_key,
        artist,
        year(played_on) AS year,
        plays
    FROM interactions
    JOIN items USING (item_id)
    WHERE plays > 0 AND artist_key <> ''
),

totals AS (
    SELECT artist_key, year, sum(plays)::BIGINT AS plays FROM heard WHERE year IS NOT NULL GROUP BY ALL
    UNION ALL
    SELECT artist_key, NULL, sum(plays)::BIGINT FROM heard GROUP BY artist_key
),

shares AS (
    SELECT
        *,
        (sum(plays) OVER (PARTITION BY year))::BIGINT AS all_plays,
        sum(plays * plays) OVER (PARTITION BY year) AS squares,
        plays / all_plays AS share,
        row_number() OVER (PARTITION BY year ORDER BY plays DESC, artist_key) AS place
    FROM totals
)

SELECT
    artist,
    year,
    plays,
    all_plays,
    share,
    all_plays ** 2 / squares AS effective,
    (all_plays - plays) ** 2 / nullif(squares - plays * plays, 0) AS effective_without,
    share = max(share) FILTER (year IS NOT NULL) OVER (PARTITION BY artist_key) AS _peak,
    1 AS users
FROM shares
JOIN (SELECT artist_key, min(artist) AS artist FROM heard GROUP BY artist_key) USING (artist_key)
WHERE artist_key IN (SELECT artist_key FROM shares WHERE place <= if(year IS NULL, 12, 1))
ORDER BY year, plays DESC, artist
