-- Of held events that no present file has exactly. A file that was only renamed leaves none.
SELECT who_what_when FROM batch GROUP BY who_what_when, cells HAVING sum(surplus) > 0 OR min(surplus) = 0
