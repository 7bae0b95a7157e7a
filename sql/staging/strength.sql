SELECT if(number >= 0 OR is_blank(strength), NULL, 'bad_strength') AS fault, number AS strength
FROM (SELECT strength, as_number(strength) AS number FROM cells)
