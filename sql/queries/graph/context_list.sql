-- By channel first, so that events of one time and item sort by channel.
SELECT
    context,
    channel,
    kind,
    sum(plays)::BIGINT AS plays,
    row_number() OVER (ORDER BY channel, context, kind) - 1 AS context_number
FROM interactions
GROUP BY context, channel, kind
