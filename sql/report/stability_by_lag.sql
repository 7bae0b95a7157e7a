SELECT grain, measure, lag, own.users, spearman, spearman_low, spearman_high, reliability
FROM stability_by_lag AS own, dataset
WHERE measure <> 'diversity_percentile'
    AND if(measure = 'gs_score', vector_coverage, tag_coverage) >= getvariable('least_coverage')
QUALIFY complete = max(complete) OVER ()
ORDER BY grain, measure, lag
