WITH scores AS (
    SELECT COLUMNS([getvariable('across')]) AS across, COLUMNS([getvariable('measure')]) AS score
    FROM covered_users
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
