SELECT if(value IS NULL, -1, dense_rank() OVER (ORDER BY value NULLS LAST) - 1) AS code
FROM user_index
LEFT JOIN (FROM user_attributes WHERE attribute = folded(getvariable('rankers_attribute')))
    USING (user_id)
ORDER BY user_index
