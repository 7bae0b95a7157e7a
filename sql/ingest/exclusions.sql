WITH listed_names AS (
    SELECT 'user' AS kind, unnest(getvariable('exclude_users')::VARCHAR[]) AS name
    UNION
    SELECT 'artist', unnest(getvariable('exclude_artists')::VARCHAR[])
    UNION
    SELECT 'item', unnest(getvariable('exclude_items')::VARCHAR[])
),

left_out AS (
    SELECT outcome, excluded_as, if(long_enough(ms_played, own_rule), plays, 0) AS plays
    FROM staged_all_events
    WHERE excluded_as IS NOT NULL
)

SELECT kind, name, count(outcome) AS events, coalesce(sum(plays), 0) AS plays
FROM listed_names
LEFT JOIN left_out
    ON outcome = 'excluded_' || kind AND excluded_as = if(kind = 'artist', folded(name), name)
GROUP BY kind, name
ORDER BY kind, name
