SELECT
    tag,
    richness AS users,
    volume,
    baseline_calibrated AS baseline,
    song_uniform_calibrated AS song_uniform,
    tag_related_calibrated AS tag_related,
    user_dependent_calibrated AS user_dependent
FROM tag_diversity
JOIN tag_null_models USING (tag_key)
ORDER BY volume DESC, tag_key
LIMIT 1000
