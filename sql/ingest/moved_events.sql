-- A row if another file now has an event of `compared_files`.
SELECT true
FROM held
JOIN present USING (user_id, item_id, played_at)
WHERE list_contains(getvariable('compared_files'), held.file) AND present.file <> held.file
LIMIT 1
