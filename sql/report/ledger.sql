-- Not by file: an export's name often holds its owner's.
SELECT
    input,
    count(DISTINCT file) AS files,
    sum(row_count)::BIGINT AS read,
    sum(if(outcome = 'kept', row_count, 0))::BIGINT AS kept
FROM ingest_ledger
GROUP BY input
ORDER BY input
