-- Everything defined in database $1. What is in schema main goes by its bare name.
WITH relations AS (
    SELECT database_name, schema_name, table_name AS name FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name FROM duckdb_views() WHERE NOT internal
),

objects AS (
    SELECT database_name, if(schema_name = 'main', name, schema_name || '.' || name) AS name
    FROM relations
    UNION ALL
    SELECT database_name, 'macro ' || if(schema_name = 'main', '', schema_name || '.') || function_name
    FROM duckdb_functions()
    WHERE NOT internal
    UNION ALL
    SELECT database_name, 'type ' || type_name FROM duckdb_types() WHERE NOT internal
    UNION ALL
    SELECT database_name, 'sequence ' || sequence_name FROM duckdb_sequences()
    UNION ALL
    SELECT database_name, 'schema ' || schema_name FROM duckdb_schemas() WHERE schema_name <> 'main'
)

SELECT lower(name) AS name FROM objects WHERE database_name = $1
