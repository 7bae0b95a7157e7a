WITH edges AS (
    SELECT tag_key, plays * weight / sum(weight) OVER (PARTITION BY item_id) AS plays
    FROM (SELECT item_id, sum(plays) AS plays FROM interactions GROUP BY item_id)
    JOIN item_tags USING (item_id)
    WHERE plays > 0
)

SELECT tag, round(sum(plays) / sum(sum(plays)) OVER (), 9) AS share, 1 AS users
FROM edges
JOIN tag_vocabulary USING (tag_key)
GROUP BY tag_key, tag
ORDER BY share DESC, tag_key
LIMIT 15
