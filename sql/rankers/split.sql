-- One row: how listening is held out and, if by time, from which days.
WITH days AS (
    SELECT played_on, count(*) AS events FROM interactions WHERE plays > 0 GROUP BY played_on
),

dated AS (
    SELECT played_on, events, sum(events) OVER (ORDER BY played_on) - events AS earlier
    FROM days
    WHERE played_on IS NOT NULL
),

test AS (
    SELECT
        if(
            2 * sum(events) > (SELECT sum(events) FROM days),
            getvariable('rankers_holdout'),
            'random') AS holdout,
        coalesce(
            try_cast(getvariable('rankers_test_from') AS DATE),
            min(played_on) FILTER (
                earlier >= (1 - getvariable('rankers_test_share')) * (SELECT sum(events) FROM dated)),
            max(played_on) + 1) AS test_from
    FROM dated
),

past AS (
    SELECT played_on, earlier / sum(events) OVER () AS share_earlier
    FROM dated, test
    WHERE played_on < test_from
)

SELECT
    holdout,
    CASE WHEN holdout = 'time' THEN coalesce(
        (
            SELECT min(played_on)
            FROM past
            WHERE share_earlier >= 1 - getvariable('rankers_validation_share')
        ),
        test_from)
    END AS validation_from,
    CASE WHEN holdout = 'time' THEN test_from END AS test_from
FROM test
