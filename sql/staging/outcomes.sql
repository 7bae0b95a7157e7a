-- What every input shares: where a row came from and what became of it.
SELECT
    cells.file AS file,
    getvariable('input')::VARCHAR AS input,
    cells.row_number AS position,
    coalesce(cells.problem, fault, 'kept') AS outcome,
    CASE WHEN cells.problem IS NULL AND fault IS NOT NULL
         THEN json_merge_patch('{}', to_json(cells), '{"row_number": null, "file": null}')::VARCHAR
    END AS content,
    * EXCLUDE (cells, fault)
FROM cleaned
