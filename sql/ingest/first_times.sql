-- Where each user's events now begin, in the files that were replaced.
SELECT file, user_id, min(played_at) AS first_time
FROM present
WHERE list_contains(getvariable('lost_files'), file)
GROUP BY ALL
