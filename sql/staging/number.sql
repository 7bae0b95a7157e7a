SELECT as_number(cell) AS number FROM cells
