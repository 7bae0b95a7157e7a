-- What a malformed row held, without its empty cells.
SELECT json_merge_patch('{}', to_json(cells), '{"row_number": null, "file": null}')::VARCHAR AS content
FROM cells
