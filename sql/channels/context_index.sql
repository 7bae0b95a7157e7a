-- The 30 most played contexts keep their names. The others count only towards their channel.
WITH heard AS (
    SELECT context_number, sum(plays) AS heard FROM events GROUP BY context_number
),

ranked AS (
    SELECT
        context_index AS stored_index,
        channel,
        kind,
        if(row_number() OVER (ORDER BY context IS NULL, heard DESC, context) <= 30, context, NULL)
            AS name
    FROM earspan_store.contexts
    JOIN heard USING (context_number)
)

SELECT *, dense_rank() OVER (ORDER BY name, channel, kind) - 1 AS context_index
FROM ranked
