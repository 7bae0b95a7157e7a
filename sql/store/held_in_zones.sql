-- Times that were written without an offset keep their clock when their zone changes.
SELECT stored.* REPLACE (
    if(zone_now IS NULL, played_at, timezone(zone_now, timezone(zone_then, played_at))) AS played_at
)
FROM stored
LEFT JOIN moved USING (file)
