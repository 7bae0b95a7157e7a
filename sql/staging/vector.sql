SELECT
    if(len(vector) > 0 AND list_count(vector) = len(vector), NULL, 'bad_vector') AS fault,
    vector
FROM cells
