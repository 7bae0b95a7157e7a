-- One row for the queries in analyses/. Each `no_...` is why something is missing, else NULL.
WITH inputs AS (
    SELECT
        CASE
            WHEN NOT EXISTS (FROM source_tags)
            THEN 'No item has a tag. Add an item_tags file, or borrow tags by artist name '
                || '(earspan init --borrow).'
            WHEN tagged_items = 0
            THEN 'No played item has a kept tag. Check that events and item_tags use the same '
                || 'item ids; if they do, refit.'
        END AS no_tags,
        CASE
            WHEN NOT space.usable THEN space.reason
            WHEN NOT EXISTS (FROM user_diversity WHERE gs_score IS NOT NULL)
            THEN 'No played item has a vector. Check that the events use the same item ids as the '
                || 'playlists or vectors; if they do, refit.'
        END AS no_vectors,
        CASE WHEN first_day IS NULL THEN 'The events have no times.' END AS no_times,
        CASE WHEN NOT EXISTS (FROM contexts WHERE channel <> 'unknown' AND plays > 0) THEN coalesce(
            (SELECT min(note) FROM source_notes WHERE topic = 'channel'),
            'No stream is known to be organic or programmed. That takes a context column, with its '
                || 'values listed under [channels] in earspan.toml.')
        END AS no_channels
    FROM dataset, embedding_space AS space
)

SELECT
    no_tags,
    no_vectors,
    no_times,
    no_channels,
    CASE WHEN no_tags IS NOT NULL AND no_vectors IS NOT NULL
        THEN 'It needs tags or vectors, and there are neither.'
    END AS no_breadth
FROM inputs
