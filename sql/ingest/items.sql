WITH spellings AS (
    SELECT item_id, title, artist, count(*) AS events
    FROM staged_events
    WHERE title IS NOT NULL OR artist IS NOT NULL
    GROUP BY ALL
),

-- An items file is believed first, then the commonest spelling among the events.
candidates AS (
    SELECT item_id, title, artist, (0, 0, file, position) AS preference FROM staged_items
    UNION ALL
    SELECT item_id, title, artist, (1, -events, concat(artist, title), 0) FROM spellings
)

SELECT item_id, arg_min(title, preference) AS title, arg_min(artist, preference) AS artist
FROM candidates
GROUP BY item_id
ORDER BY item_id
