SELECT if(place IS NOT NULL OR is_blank(position), NULL, 'bad_position') AS fault, place
FROM (SELECT position, as_number(position) AS place FROM cells)
