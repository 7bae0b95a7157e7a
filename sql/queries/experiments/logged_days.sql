SELECT DISTINCT played_on AS day FROM interactions WHERE played_on IS NOT NULL
