WITH state AS (
    SELECT
        split.*,
        CASE WHEN holdout IS NULL
            THEN 'The rankers are off, or behind the data. Use earspan run --rankers, or set '
                || 'rankers.enabled.'
        END AS not_run,
        CASE WHEN NOT EXISTS (FROM ranker_evaluation) THEN format(
            'Users with listening before the test and a song to find in it: {:,}. It takes {}. '
                || 'See rankers.holdout and rankers.test_share.',
            test_users,
            getvariable('comparisons_min_group_size'))
        END AS few_users,
        CASE WHEN NOT EXISTS (FROM ranked_lists WHERE ranker = 'learned')
            THEN 'The validation part has too few plays to train the learned ranker on.'
        END AS not_learned,
        'There are no vectors from the training part. ' || no_early_vectors AS no_space
    FROM (SELECT 1)
    LEFT JOIN ranker_split AS split ON true
)

SELECT
    'ranker_evaluation' AS analysis,
    coalesce(not_run, few_users) AS lack,
    concat_ws(
        ' ',
        format(
            'Lists of {} for {:,} users, against {}.',
            list_length,
            test_users,
            CASE holdout
                WHEN 'time' THEN format('what they played from {} on', test_from)
                WHEN 'latest' THEN 'their latest streams'
                ELSE 'a random part of their songs'
            END),
        (
            SELECT 'The vectors come from a file with no dates, which must predate the test.'
            FROM embedding_space
            WHERE usable AND origin IN ('given', 'borrowed', 'playlists')
        ),
        no_space,
        not_learned) AS basis
FROM state
UNION ALL
SELECT
    'ranker_curve',
    CASE WHEN NOT EXISTS (FROM ranker_curve)
        THEN coalesce(not_run, few_users, not_learned, no_breadth, no_space)
    END,
    CASE WHEN validation_users < getvariable('comparisons_min_group_size')
        THEN format('Validation has too few users to tune on ({}), so tuned trade-offs are 0.', validation_users)
        ELSE format('Trade-offs were tuned on {:,} users, before the test.', validation_users)
    END
FROM state, lacks
UNION ALL
SELECT
    'ranker_audit',
    CASE
        WHEN count(*) = 0 THEN 'It needs a recommendations file, or earspan run --rankers.'
        WHEN sum(users) = sum(unknown_users) OR sum(items) = sum(unknown_items)
        THEN 'The lists match no listening. Check that recommendations and events use the same ids.'
    END,
    format(
        'Rankers: {}, to rank {}. Lists of unknown users: {:,}. Entries of unknown songs: {:,}.',
        count(*),
        getvariable('rankers_list_length'),
        sum(unknown_users)::BIGINT,
        sum(unknown_items)::BIGINT)
FROM ranker_audit
