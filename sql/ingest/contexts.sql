SELECT context, channel, sum(events) AS events, sum(plays) AS plays
FROM earspan_store.contexts
GROUP BY context, channel
ORDER BY plays DESC, context
