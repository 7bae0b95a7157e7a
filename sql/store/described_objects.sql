-- What the prompt lists, describes and completes. A macro's parts are its parameters.
WITH relations AS (
    SELECT database_name, schema_name, table_name AS name, 'table' AS kind, comment
    FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name, 'view', comment FROM duckdb_views()
    WHERE NOT internal
),

columns AS (
    SELECT
        database_name,
        schema_name,
        table_name AS name,
        list([column_name, data_type, coalesce(comment, '')] ORDER BY column_index) AS parts
    FROM duckdb_columns()
    GROUP BY ALL
),

objects AS (
    FROM relations JOIN columns USING (database_name, schema_name, name)
    UNION ALL
    SELECT database_name, schema_name, function_name, 'macro', comment, [[p] FOR p IN parameters]
    FROM duckdb_functions()
    WHERE NOT internal
)

SELECT
    if(schema_name = 'main', name, schema_name || '.' || name) AS name,
    kind,
    coalesce(comment, '') AS comment,
    parts
FROM objects
WHERE database_name IN (current_database(), 'temp')
ORDER BY kind = 'macro', 1
