SELECT measure, volume, curve.users, mean, p5, p30, p70, p95, verdict, knee, knee_low, knee_high
FROM volume_curves AS curve
LEFT JOIN saturation USING (measure)
WHERE list_contains(getvariable('measures'), measure)
    AND (SELECT sum(plays * tag_coverage) / sum(plays) FROM user_diversity)
        >= getvariable('least_coverage')
ORDER BY measure, volume
