-- Of the year that starts on a given day, or of the whole log for NULL.
SELECT
    users AS matched_users,
    breadth_ratio AS individual_ratio,
    breadth_ratio_low AS individual_ratio_low,
    breadth_ratio_high AS individual_ratio_high
FROM channel_contrasts
WHERE (attribute, measure, level) = ('all', 'herfindahl', 'channel')
    AND grain <> 'month'
    AND first_day IS NOT DISTINCT FROM ?::DATE
    AND breadth_ratio IS NOT NULL
