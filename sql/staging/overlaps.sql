-- Plays that another file has too, as overlapping exports of a log do. Repeats within one file
-- are real, so the file with the most copies of a play keeps them all. A row that is kept is
-- listed only if it lacks a cell on which its copies agree.
WITH suspects AS (
    SELECT
        file,
        position,
        played_at,
        -- A length or a context tells two plays apart only if both have one: a later export may add it.
        hash(
            who_and_what,
            if(count(ms_played) OVER alike = count(*) OVER alike, ms_played, NULL),
            if(count(context) OVER alike = count(*) OVER alike, context, NULL)
        ) AS play,
        -- The length matters most, since it says whether the play is a stream.
        4 * (ms_played NOTNULL)::INTEGER + 2 * (context NOTNULL)::INTEGER + (skipped NOTNULL)::INTEGER
            AS known,
        CASE WHEN context ISNULL AND min(context) OVER alike = max(context) OVER alike
            THEN min(context) OVER alike END AS their_context,
        CASE WHEN skipped ISNULL AND min(skipped) OVER alike = max(skipped) OVER alike
            THEN min(skipped) OVER alike END AS their_skipped,
        if(artist ISNULL, min(artist) OVER alike, NULL) AS their_artist,
        if(title ISNULL, min(title) OVER alike, NULL) AS their_title
    FROM batch
    WINDOW alike AS (PARTITION BY played_at, who_and_what)
),

keepers AS (
    SELECT played_at, play, file
    FROM suspects
    GROUP BY played_at, play, file
    QUALIFY row_number() OVER (
        PARTITION BY played_at, play ORDER BY count(*) DESC, sum(known) DESC, file
    ) = 1
)

SELECT
    hash(suspects.file) AS file_hash, position, keepers.file ISNULL AS is_copy,
    COLUMNS('^their_(.*)') AS "\1"
FROM suspects
LEFT JOIN keepers USING (played_at, play, file)
WHERE is_copy OR their_skipped NOTNULL OR coalesce(their_context, their_artist, their_title) NOTNULL
