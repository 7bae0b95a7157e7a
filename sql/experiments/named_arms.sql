WITH unknown AS (
    (
        SELECT unnest(getvariable('experiments_arm_order')::VARCHAR[]) AS name
        EXCEPT
        SELECT arm FROM assignments
    )
    UNION
    (
        SELECT unnest(getvariable('allocated_experiments')::VARCHAR[])
        EXCEPT
        SELECT experiment FROM assignments
    )
)

SELECT count(*), 0, 0, 'Not in the assignments: ' || string_agg(name, ', ' ORDER BY name) || '.'
FROM unknown
