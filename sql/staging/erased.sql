-- Of an erased listener's row, only its place is staged, so that the ledger still adds up.
WITH judged AS (
    SELECT *, user_id IS NOT NULL AND user_id IN (
        FROM (SELECT DISTINCT user_id FROM cells) WHERE is_erased(user_id)
    ) AS erased
    FROM cells
),

-- In a malformed row, the id may have slipped into another column.
slipped AS (
    SELECT file, position
    FROM (
        SELECT file, position, unnest(content ->> '$.*') AS cell
        FROM cells
        WHERE content IS NOT NULL
    )
    WHERE is_erased(as_text(cell))
),

marked AS (
    SELECT *, erased OR (file, position) IN (SELECT (file, position) FROM slipped) AS hidden
    FROM judged
)

SELECT
    file,
    input,
    position,
    if(erased, 'erased', outcome) AS outcome,
    if(hidden, NULL, COLUMNS(* EXCLUDE (file, input, position, outcome, erased, hidden))) AS "\0"
FROM marked
