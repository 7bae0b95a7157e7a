WITH parsed AS (
    SELECT
        batch AS cells,
        as_text(item_id) AS item_id,
        list_transform(vector, lambda cell: as_number(cell)) AS vector
    FROM batch
)

SELECT
    cells,
    CASE
        WHEN item_id IS NULL THEN 'missing_item'
        WHEN NOT coalesce(len(vector) > 0 AND list_count(vector) = len(vector), false)
            THEN 'bad_vector'
    END AS fault,
    item_id,
    vector
FROM parsed
