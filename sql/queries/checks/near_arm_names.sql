-- The first row of each spelling, where a slip of the hand would split an experiment or an arm.
WITH spellings AS (
    SELECT DISTINCT ON (experiment, arm)
        experiment,
        arm,
        file,
        position,
        regexp_replace(lower(experiment), '[\s\pZ]|\.$', '', 'g') AS experiment_key,
        regexp_replace(lower(arm), '[\s\pZ]|\.$', '', 'g') AS arm_key
    FROM assignments
    ORDER BY file, position
)

SELECT experiment, arm, file, position
FROM spellings
QUALIFY count(DISTINCT experiment) OVER (PARTITION BY experiment_key) > 1
    OR count(*) OVER (PARTITION BY experiment_key, arm_key) > 1
ORDER BY file, position
