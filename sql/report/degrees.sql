-- Five points to a factor of ten. A point for items or tags rests on everyone's listening.
SELECT
    node || ' ' || measure AS degree,
    min(bin_from) AS at_least,
    max(share_at_least) AS share,
    if(node = 'user', sum(nodes), (SELECT sum(nodes) FROM distributions WHERE node = 'user' AND measure = 'plays'))::BIGINT
        AS users
FROM distributions
WHERE list_contains(getvariable('degrees'), node || ' ' || measure)
GROUP BY node, measure, floor(5 * log10(bin_from))
ORDER BY degree, at_least
