-- The five latest experiments. Each arm against the first, and against the one before it.
SELECT
    experiment,
    treatment,
    control,
    caveat,
    row_number() OVER (ORDER BY first_day DESC, experiment, later, earlier DESC) AS place
FROM (
    FROM experiments
    SEMI JOIN experiment_effects USING (experiment)
    ORDER BY first_day DESC, experiment
    LIMIT 5
),
    unnest(arms) WITH ORDINALITY AS treatments(treatment, later),
    unnest(arms) WITH ORDINALITY AS controls(control, earlier)
WHERE earlier IN (1, later - 1)
