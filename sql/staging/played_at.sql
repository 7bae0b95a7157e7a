WITH parsed AS (
    SELECT is_placeholder_time(played_at) AS undated, as_time(played_at) AS played_at FROM cells
)

SELECT
    CASE
        WHEN undated THEN NULL
        WHEN played_at IS NULL THEN 'bad_time'
        -- One mistyped year would otherwise add centuries of partitions.
        WHEN played_at NOT BETWEEN '1970-01-02'::TIMESTAMPTZ AND now() + INTERVAL 5 YEAR
            THEN 'implausible_time'
    END AS fault,
    if(undated, NULL, played_at) AS played_at,
    -- Midnight, here or in UTC, is how a date without a time is stored.
    epoch_us(played_at) % 86400000000 <> 0
        AND (in_utc() OR played_at <> date_trunc('day', played_at)) AS has_clock
FROM parsed
