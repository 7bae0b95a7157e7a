SELECT
    outcome,
    measure,
    users,
    100 * effect AS effect,
    100 * effect_low AS effect_low,
    100 * effect_high AS effect_high,
    100 * raw_effect AS raw_effect,
    coverage,
    adjusted_for
FROM outcome_effects
ORDER BY measure, outcome
