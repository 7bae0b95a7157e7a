WITH parsed AS (
    SELECT
        batch AS cells,
        as_text(user_id) AS user_id,
        as_item(item_id, artist, title) AS item_id,
        as_text(artist) AS artist,
        as_text(title) AS title,
        is_placeholder_time(played_at) AS undated,
        as_time(played_at) AS played_at,
        if(is_blank(plays), 1, as_number(plays)) AS plays,
        as_number(ms_played) AS ms_played,
        as_flag(skipped) AS skipped,
        CASE
            WHEN regexp_full_match(context, '[a-z]+(_[a-z]+)*') THEN context
            ELSE regexp_replace(lower(as_text(context)), '[\s_-]+', '_', 'g')
        END AS context
    FROM batch
)

SELECT
    cells,
    CASE
        WHEN user_id IS NULL THEN 'missing_user'
        WHEN item_id IS NULL THEN 'missing_item'
        WHEN NOT undated AND played_at IS NULL THEN 'bad_time'
        -- One mistyped year would otherwise add centuries of partitions.
        WHEN NOT undated AND played_at NOT BETWEEN '1970-01-02'::TIMESTAMPTZ
            AND now() + INTERVAL 5 YEAR THEN 'implausible_time'
        WHEN plays IS NULL OR plays NOT BETWEEN 0 AND 1e9 OR plays <> floor(plays) THEN 'bad_plays'
        WHEN NOT is_blank(cells.ms_played) AND NOT coalesce(ms_played BETWEEN 0 AND 1e15, false)
            THEN 'bad_ms_played'
        WHEN NOT is_blank(cells.skipped) AND skipped IS NULL THEN 'bad_skipped'
    END AS fault,
    user_id,
    item_id,
    artist,
    title,
    if(undated, NULL, played_at) AS played_at,
    -- Midnight, here or in UTC, is how a date without a time is stored.
    epoch_us(played_at) % 86400000000 <> 0
        AND (in_utc() OR played_at <> date_trunc('day', played_at)) AS has_clock,
    try_cast(plays AS BIGINT) AS plays,
    try_cast(floor(ms_played) AS BIGINT) AS ms_played,
    getvariable('own_rule')::BOOLEAN AS own_rule,
    skipped,
    context
FROM parsed
