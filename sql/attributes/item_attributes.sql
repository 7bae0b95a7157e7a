WITH own AS (
    SELECT name AS item_id, attribute, value FROM source_attributes WHERE level = 'item'
),

given AS (
    FROM own
    UNION ALL
    SELECT item_id, attribute, value
    FROM source_attributes
    JOIN items ON artist_key(artist) = name
    ANTI JOIN own USING (item_id, attribute)
    WHERE level = 'artist'
),

spellings AS (
    SELECT attribute, value, folded(value) AS value_key, count(*) AS uses FROM given GROUP BY ALL
),

chosen AS (
    SELECT attribute
    FROM spellings
    GROUP BY attribute
    HAVING CASE
        WHEN getvariable('diversity_item_attributes')::VARCHAR = 'auto' THEN
            count(DISTINCT value_key) BETWEEN 2 AND 300
            AND avg(regexp_full_match(value, '[-+]?[\d.,:/ eT+-]*\d[Z]?')::INTEGER) < 0.5
            AND NOT regexp_matches(attribute, '(^|[_ ])(id|url|uri|mbid|isrc|name|title|album)s?$')
        ELSE listed(attribute, folded_list(try_cast(getvariable('diversity_item_attributes') AS VARCHAR[])))
    END
),

shown AS (
    SELECT attribute, value, first(value) OVER (
        PARTITION BY attribute, value_key ORDER BY uses DESC, value) AS commonest
    FROM spellings
    SEMI JOIN chosen USING (attribute)
)

SELECT *, 1 / count(*) OVER (PARTITION BY item_id, attribute) AS weight
FROM (SELECT DISTINCT item_id, attribute, commonest AS value FROM given JOIN shown USING (attribute, value))
ORDER BY ALL
