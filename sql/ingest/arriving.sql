-- The staged events of the days to load, under today's settings.
WITH kinds AS (
    SELECT
        *,
        CASE
            WHEN listed(context, getvariable('channels_algorithmic')) THEN 'algorithmic'
            WHEN listed(context, getvariable('channels_editorial')) THEN 'editorial'
        END AS kind
    FROM staged_wanted
)

SELECT
    user_id,
    item_id,
    played_at,
    day_of(played_at) AS played_on,
    if(long_enough(ms_played, own_rule), plays, 0) AS plays,
    ms_played,
    skipped,
    context,
    CASE
        WHEN listed(context, getvariable('channels_organic')) THEN 'organic'
        WHEN kind IS NOT NULL OR listed(context, getvariable('channels_programmed'))
            THEN 'programmed'
        ELSE 'unknown'
    END AS channel,
    kind,
    file,
    kinds.plays AS source_plays,
    own_rule
FROM kinds
