-- Each table of database $1, with the columns that are not generated and its foreign keys.
WITH stored AS (
    SELECT schema_name, table_name, list(column_name ORDER BY column_index) AS stored_columns
    FROM duckdb_columns()
    SEMI JOIN duckdb_tables() USING (database_name, schema_name, table_name)
    WHERE database_name = $1 AND NOT is_generated
    GROUP BY ALL
),

foreign_keys AS (
    SELECT
        schema_name,
        table_name,
        list({
            parent: lower(referenced_table),
            own: constraint_column_names,
            theirs: referenced_column_names
        }) AS keys
    FROM duckdb_constraints()
    WHERE database_name = $1 AND constraint_type = 'FOREIGN KEY'
    GROUP BY ALL
)

SELECT schema_name, table_name, stored_columns, coalesce(keys, []) AS keys
FROM stored
LEFT JOIN foreign_keys USING (schema_name, table_name)
ORDER BY schema_name, table_name
