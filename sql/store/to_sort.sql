-- Numbered events as they are stored, with what they are sorted by.
SELECT
    COLUMNS('^(user|item|context)_(number|index)$'),
    file_number,
    (12 * year(played_on) + month(played_on))::SMALLINT AS month,
    played_at,
    played_on,
    ms_played,
    skipped,
    plays::INTEGER AS plays,
    source_plays::INTEGER AS source_plays,
    own_rule
FROM numbered
