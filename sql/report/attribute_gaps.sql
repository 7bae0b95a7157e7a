SELECT
    attribute,
    value,
    listeners AS users,
    100 * gap AS gap,
    100 * gap_low AS gap_low,
    100 * gap_high AS gap_high,
    organic_share,
    programmed_share
FROM attribute_gap
WHERE least(organic_coverage, programmed_coverage) >= getvariable('least_coverage')
QUALIFY row_number() OVER (PARTITION BY attribute ORDER BY organic_share + programmed_share DESC, value) <= 8
    AND withheld IS NULL
ORDER BY attribute, organic_share + programmed_share DESC, value
