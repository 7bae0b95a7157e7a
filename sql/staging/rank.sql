-- A fraction is a score, which would turn the list upside down.
SELECT if(place >= 0 AND place % 1 = 0, NULL, 'bad_rank') AS fault, place
FROM (SELECT as_number(rank) AS place FROM cells)
