-- The first row of each spelling, where a slip of the hand would split an experiment or an arm.
WITH spellings AS (
    SELECT DISTINCT ON (experiment, arm)
        experiment,
        arm,
        file,
        position,
        loosely_spelled(experiment) AS experiment_key,
        loosely_spelled(arm) AS arm_key
    FROM assignments
    ORDER BY file, position
)

SELECT experiment, arm, file, position
FROM spellings
QUALIFY count(DISTINCT experiment) OVER (PARTITION BY experiment_key) > 1
    OR count(*) OVER (PARTITION BY experiment_key, arm_key) > 1
ORDER BY file, position
