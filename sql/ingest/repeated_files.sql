-- A second copy of a file, in any format, would double its plays.
WITH alike AS (
    SELECT file
    FROM staged_outcomes
    WHERE input = 'events' AND outcome = 'kept'
    GROUP BY file
    QUALIFY count(*) OVER (PARTITION BY sum(row_count)) > 1
),

-- Times tell most files apart, and are quicker to read than ids.
suspects AS (
    SELECT file
    FROM staged_events
    SEMI JOIN alike USING (file)
    GROUP BY file
    QUALIFY count(*) OVER (PARTITION BY bit_xor(epoch_us(played_at))) > 1
),

contents AS (
    SELECT file, sum(hash(hash(user_id, item_id, played_at, plays))) AS content
    FROM staged_events
    SEMI JOIN suspects USING (file)
    GROUP BY file
),

copies AS (
    SELECT count(*) - 1 AS extra, string_agg(file, ' and ' ORDER BY file) AS files
    FROM contents
    GROUP BY content
    HAVING count(*) > 1
)

SELECT coalesce(sum(extra), 0), 0, 0, min(files) || ' hold the same events. Keep only one.'
FROM copies
