-- What depends on more than one file: overlaps and exclusions. An excluded event stays
-- staged, under another outcome, so that taking the name off the list brings it back.
WITH excluded_items AS (
    SELECT item_id, min(folded(artist)) AS excluded_artist
    FROM (
        SELECT item_id, artist FROM staged_items
        UNION ALL
        FROM kept_artists ANTI JOIN staged_items USING (item_id)
    )
    WHERE listed(folded(artist), folded_list(getvariable('exclude_artists')))
    GROUP BY item_id
),

events AS (
    SELECT
        own.* REPLACE (
            coalesce(own.context, shared.context) AS context,
            coalesce(own.skipped, shared.skipped) AS skipped,
            coalesce(own.artist, shared.artist) AS artist,
            coalesce(own.title, shared.title) AS title
        ),
        is_copy
    FROM staged_read_events AS own
    LEFT JOIN staged_overlaps AS shared ON file_hash = hash(own.file) AND shared.position = own.position
),

judged AS (
    SELECT events.*, CASE
        WHEN outcome <> 'kept' THEN NULL
        WHEN is_copy THEN ['duplicate', NULL]
        WHEN listed(user_id, getvariable('exclude_users')) THEN ['excluded_user', user_id]
        WHEN excluded_artist IS NOT NULL THEN ['excluded_artist', excluded_artist]
        WHEN len(getvariable('exclude_artists')) > 0
            AND listed(folded(artist), folded_list(getvariable('exclude_artists')))
            THEN ['excluded_artist', folded(artist)]
        WHEN listed(item_id, getvariable('exclude_items')) THEN ['excluded_item', item_id]
    END AS exclusion
    FROM events
    LEFT JOIN excluded_items USING (item_id)
)

SELECT
    * EXCLUDE (exclusion) REPLACE (coalesce(exclusion[1], outcome) AS outcome),
    exclusion[2] AS excluded_as
FROM judged
