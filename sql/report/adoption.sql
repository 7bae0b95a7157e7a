SELECT
    level,
    if(level = 'context', source, 'all ' || source) AS source,
    users,
    discoveries,
    adopted_share AS adopted,
    adopted_low,
    adopted_high
FROM adoption
WHERE attribute = 'all' AND (level, adoption.source) <> ('channel', 'unknown')
ORDER BY list_position(['channel', 'kind', 'context'], level), adopted DESC, source
