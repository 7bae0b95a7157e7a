UPDATE stability SET reported = year = (
    SELECT year FROM stability
    ORDER BY users >= getvariable('comparisons_min_group_size') DESC, complete DESC, year DESC
    LIMIT 1);

UPDATE stability_details SET reported = true
WHERE (grain, lag, first_day) = (
    SELECT (grain, lag, first_day) FROM stability_details
    WHERE grain = getvariable('longest_grain') AND lag = 1 AND attribute = 'all'
    ORDER BY complete DESC, first_day DESC
    LIMIT 1)
