SELECT item_id, row_number() OVER (ORDER BY min(is_further), item_id) - 1 AS item_index
FROM (SELECT item_id, false AS is_further FROM chosen UNION ALL SELECT item_id, true FROM further)
GROUP BY item_id
