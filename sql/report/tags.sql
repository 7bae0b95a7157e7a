SELECT
    tag_diversity.tag,
    coalesce(kind, 'unlabelled') AS kind,
    richness AS users,
    volume,
    herfindahl,
    herfindahl_calibrated AS calibrated,
    berger_parker
FROM tag_diversity
JOIN tag_vocabulary USING (tag_key)
LEFT JOIN tag_labels USING (tag_key)
WHERE herfindahl_calibrated IS NOT NULL
ORDER BY tag_labels.kind IS NULL, items DESC, tag_key
LIMIT 1000
