SELECT
    'user_diversity' AS analysis,
    no_tags AS lack,
    format('Kept tags cover {:.1f}% of plays.', 100 * tag_coverage) AS basis
FROM lacks, dataset
UNION ALL
SELECT
    'tag_diversity',
    coalesce(no_tags, if(users < 2, 'An audience needs more than one user.', NULL)),
    format('Tags with an audience: {:,}.', (SELECT count(*) FROM tag_diversity))
FROM lacks, dataset
UNION ALL
SELECT
    'gs_score',
    no_vectors,
    format(
        'Vectors ({}) cover {:.1f}% of plays.',
        if(epochs IS NULL, origin, 'trained on ' || replace(origin, '_', ' ')),
        100 * vector_coverage)
FROM lacks, dataset, embedding_space
UNION ALL
SELECT
    'artist_diversity',
    CASE WHEN count(*) = 0 THEN 'No played item has an artist. Add an items file with one.' END,
    format('Artists are known for {:.1f}% of plays.', 100 * sum(plays) / (SELECT plays FROM dataset))
FROM user_level_diversity
WHERE level = 'artist'
