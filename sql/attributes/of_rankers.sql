-- `shares` has each of the three ways in which ranker_audit counts songs.
SELECT whole.*, cut.share AS equal_share, own.share AS own_share
FROM (FROM shares WHERE side = '') AS whole
LEFT JOIN (FROM shares WHERE side = 'equal_') AS cut USING (origin, ranker, attribute, value)
LEFT JOIN (FROM shares WHERE side = 'own_') AS own USING (origin, ranker, attribute, value)
ORDER BY origin, ranker, attribute, whole.share DESC, value
