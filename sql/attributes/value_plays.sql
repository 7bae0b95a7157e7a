-- From `counted` (slice, item_id, plays): the plays of each value, and under NULL those of none.
-- As decimals, which add up to the same in any order.
SELECT slice, attribute, value, sum((plays * coalesce(weight, 1))::DECIMAL(30, 12))::DOUBLE AS plays
FROM counted
CROSS JOIN (SELECT DISTINCT attribute FROM item_attributes)
LEFT JOIN item_attributes USING (item_id, attribute)
WHERE plays > 0
GROUP BY ALL
