SELECT measure, level, compared AS source, users, median_sample_size, share, share_low, share_high
FROM channel_contrasts
WHERE attribute = 'all' AND grain = 'all' AND level = 'context' AND share IS NOT NULL
    AND least(baseline_coverage, compared_coverage) >= getvariable('least_coverage')
ORDER BY measure, first_value(share) OVER (PARTITION BY compared ORDER BY measure) DESC, source
