WITH labelled AS (
    SELECT
        coalesce(kind, 'unlabelled') AS kind,
        model_labelled,
        volume,
        herfindahl,
        -- Values that differ only by rounding are ties.
        round(herfindahl_calibrated, 9) AS level,
        herfindahl_calibrated
    FROM tag_diversity
    LEFT JOIN tag_labels USING (tag_key)
),

against_style AS (
    SELECT
        other.kind,
        (1 + sum(sign(other.level - style.level)) / count(*)) / 2 AS share_above_style
    FROM labelled AS other, labelled AS style
    WHERE style.kind = 'style' AND other.kind <> 'style'
    GROUP BY other.kind
)

SELECT
    kind,
    count(*) AS tags,
    count(*) FILTER (model_labelled) AS model_labelled,
    median(volume) AS median_volume,
    median(herfindahl) AS median_herfindahl,
    median(herfindahl_calibrated) AS median_calibrated,
    share_above_style
FROM labelled
LEFT JOIN against_style USING (kind)
GROUP BY kind, share_above_style
ORDER BY kind
