-- Time zone rules are slow, so they are applied only to both ends of each hour.
SELECT DISTINCT file, unnest([min(played_at), max(played_at)])::DATE
FROM staged
WHERE outcome = 'kept'
GROUP BY file, epoch_us(played_at) // 3600000000
