WITH counted AS (
    SELECT *, coalesce(round(plays * COLUMNS([getvariable('coverage')])), 0) AS scorable
    FROM user_diversity
),

-- Nobody, if the measure reaches too little of all listening or of the median user's.
covered AS (
    FROM counted
    WHERE (
        SELECT least(
            sum(scorable) / sum(plays),
            median(scorable / plays) FILTER (plays >= getvariable('comparisons_min_streams')))
        FROM counted) >= getvariable('least_coverage')
),

scores AS (
    SELECT COLUMNS([getvariable('across')]) AS across, COLUMNS([getvariable('measure')]) AS score
    FROM covered
),

-- Up to twenty groups of about equal size. Equal values stay together.
grouped AS (
    SELECT
        *,
        least(20, greatest(1, count(*) OVER () // (2 * getvariable('comparisons_min_group_size')))) AS groups,
        (rank() OVER (ORDER BY across) - 1) * groups // count(*) OVER () AS place
    FROM scores
    WHERE score IS NOT NULL
)

SELECT
    median(across) AS group_median,
    count(*) AS users,
    quantile_cont(score, 0.1) AS p10,
    quantile_cont(score, 0.25) AS p25,
    median(score) AS median,
    quantile_cont(score, 0.75) AS p75,
    quantile_cont(score, 0.9) AS p90
FROM grouped
GROUP BY place
ORDER BY place
