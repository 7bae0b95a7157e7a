-- Files that have every play up to their old end, so a first time that is gone was only corrected.
WITH before AS (
    SELECT file, max(played_at) AS old_last, count(*) AS events
    FROM held
    WHERE list_contains(getvariable('compared_files'), file)
    GROUP BY file
),

now AS NOT MATERIALIZED (
    FROM present JOIN before USING (file) WHERE coalesce(played_at <= old_last, true)
),

-- A file that has rolled on is shorter there, and need not be compared play by play.
as_long AS (
    SELECT file FROM now GROUP BY file, events HAVING count(*) >= events
),

lacking AS (
    SELECT file, hash(user_id, item_id) FROM held SEMI JOIN as_long USING (file)
    EXCEPT ALL
    SELECT file, hash(user_id, item_id) FROM now SEMI JOIN as_long USING (file)
)

FROM as_long EXCEPT SELECT file FROM lacking
