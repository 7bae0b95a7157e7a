-- The 30 most played contexts keep their names. The others count only towards their channel.
WITH ranked AS (
    SELECT
        context_number,
        channel,
        kind,
        if(row_number() OVER (ORDER BY context IS NULL, plays DESC, context) <= 30, context, NULL)
            AS name
    FROM context_list
)

SELECT *, dense_rank() OVER (ORDER BY name, channel, kind) - 1 AS context_index
FROM ranked
