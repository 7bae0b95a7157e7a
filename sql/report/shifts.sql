SELECT
    measure,
    year,
    level,
    if(level = 'channel', 'all ' || source, source) AS source,
    least(broadening_users, narrowing_users) AS users,
    log_odds_ratio,
    log_odds_ratio_low,
    log_odds_ratio_high,
    complete AS _complete
FROM context_shifts
WHERE attribute = 'all'
    AND year IN (SELECT year FROM stability WHERE reported)
    AND EXISTS (FROM answers WHERE question = 'taste_change' AND verdict = 'lower')
ORDER BY
    measure,
    level,
    first_value(log_odds_ratio) OVER (PARTITION BY level, source ORDER BY measure) DESC,
    source
