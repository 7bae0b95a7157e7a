-- Not by file: an export's name often holds its owner's.
SELECT
    replace(input, '_', ' ') AS input,
    count(DISTINCT file) AS files,
    sum(row_count)::BIGINT AS read,
    sum(if(outcome = 'kept', row_count, 0))::BIGINT AS kept,
    read - kept AS left_out
FROM ingest_ledger
GROUP BY input
ORDER BY input
