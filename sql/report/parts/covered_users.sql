WITH counted AS (
    SELECT *, coalesce(round(plays * COLUMNS([getvariable('coverage')])), 0) AS scorable
    FROM user_diversity
)

-- Nobody, if the measure reaches too little of all listening or of the median user's.
FROM counted
WHERE (
    SELECT least(
        sum(scorable) / sum(plays),
        median(scorable / plays) FILTER (plays >= getvariable('comparisons_min_streams')))
    FROM counted) >= getvariable('least_coverage')
