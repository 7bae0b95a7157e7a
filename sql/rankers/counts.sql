SELECT
    split.*,
    counts.*,
    (SELECT count(*) FROM interactions) - training_events - validation_events - test_events
        AS undated_events,
    getvariable('rankers_list_length') AS list_length,
    nullif(getvariable('rankers_playlist'), '') AS playlist_id,
    getvariable('candidates') AS candidates,
    getvariable('repeats') AS repeats,
    getvariable('validation_users') AS validation_users,
    getvariable('test_users') AS test_users,
    getvariable('no_early_vectors') AS no_early_vectors
FROM split, (
    SELECT
        count(*) FILTER (part = 'training') AS training_events,
        count(*) FILTER (part = 'validation') AS validation_events,
        count(*) FILTER (part = 'test') AS test_events
    FROM parts
) AS counts
