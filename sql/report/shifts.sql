SELECT
    measure,
    grain,
    first_day,
    level,
    if(level = 'channel', 'all ' || source, source) AS source,
    least(broadening_users, narrowing_users) AS users,
    log_odds_ratio,
    log_odds_ratio_low,
    log_odds_ratio_high,
    complete AS _complete
FROM context_shifts
WHERE attribute = 'all'
    AND first_day IN (SELECT first_day FROM stability_details WHERE reported)
    AND EXISTS (FROM answers WHERE question = 'taste_change' AND verdict = 'lower')
ORDER BY
    measure,
    level,
    first_value(log_odds_ratio) OVER (PARTITION BY level, source ORDER BY measure) DESC,
    source
