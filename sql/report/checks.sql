SELECT
    CASE check_name
        WHEN 'user_suite' THEN 'Your suite expectations/' || table_name || '.json'
        WHEN 'great_expectations' THEN 'Checks by the Great Expectations library, between the steps'
        ELSE 'Earspan''s own rules, on every row'
    END AS checker,
    count(*) AS checks,
    count(*) FILTER (passed) AS passed
FROM check_results
GROUP BY checker
ORDER BY checker
