SELECT if(plan IN ('free', 'premium'), NULL, 'bad_plan') AS fault, plan
FROM (SELECT lower(as_text(plan)) AS plan FROM cells)
