WITH scores AS (
    SELECT measure, score
    FROM (
        SELECT richness::DOUBLE AS richness, shannon, herfindahl, berger_parker, gs_score
        FROM covered_users
        WHERE scorable >= getvariable('comparisons_min_streams'))
    UNPIVOT (score FOR measure IN (COLUMNS(*)))
    WHERE list_contains(getvariable('measures'), measure)
),

spans AS (
    SELECT measure, count(*) AS everyone, quantile_cont(score, [0.005, 0.5, 0.995]) AS ends
    FROM scores
    GROUP BY measure
),

-- Round widths, and fewer bins for fewer users.
widths AS (
    SELECT
        *,
        greatest(
            (ends[3] - ends[1]) / least(30, everyone / (2 * getvariable('comparisons_min_group_size'))),
            if(measure = 'richness', 1, 0.001)) AS least_width,
        10 ** floor(log10(least_width)) AS unit,
        unit * list_min([step FOR step IN [1, 2, 3, 4, 5, 10, 20] IF step * unit >= least_width]) AS width,
        floor(ends[1] / width + 1e-9) AS lowest,
        floor(ends[3] / width + 1e-9) AS highest
    FROM spans
),

bins AS (
    SELECT
        measure,
        bin,
        count(*) AS users,
        count(*) >= getvariable('comparisons_min_group_size') AS large
    FROM (
        SELECT measure, least(greatest(floor(score / width + 1e-9), lowest), highest) AS bin
        FROM scores JOIN widths USING (measure))
    GROUP BY measure, bin
),

runs AS (
    SELECT *, count(*) FILTER (large) OVER (PARTITION BY measure ORDER BY bin) AS run FROM bins
),

-- A run of small bins makes one wide bar. If that is still too small, it joins a large neighbour.
bars AS (
    SELECT
        *,
        sum(users) FILTER (NOT large) OVER (PARTITION BY measure, run) AS small_users,
        if(NOT large AND small_users >= getvariable('comparisons_min_group_size'), run + 0.5, greatest(run, 1)) AS bar
    FROM runs
)

SELECT
    measure,
    min(bin) * width AS bin_from,
    (max(bin) + 1) * width AS bin_to,
    sum(users)::BIGINT AS users,
    sum(users) / everyone AS share,
    share * width / (bin_to - bin_from) AS _height,
    ends[2] AS _median
FROM bars
JOIN widths USING (measure)
GROUP BY measure, bar, width, everyone, ends
ORDER BY measure, bin_from
