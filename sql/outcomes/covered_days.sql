-- The days that the log covers. A few events from a wrong clock or a cut export do not make one.
WITH days AS (
    SELECT played_on, count(DISTINCT user_number) AS users
    FROM events
    WHERE played_on IS NOT NULL
    GROUP BY played_on
),

-- However many such days there are, they must not pass for the usual.
busy AS (
    FROM days
    QUALIFY sum(users) OVER (ORDER BY users) > 0.05 * sum(users) OVER ()
)

SELECT played_on, row_number() OVER (ORDER BY played_on DESC) AS days_back
FROM days
WHERE users >= 0.1 * (SELECT median(users) FROM busy)
