-- A later export may have gained that column, or lost it.
SELECT EXISTS (FROM present WHERE ms_played NOTNULL) AND EXISTS (
    FROM held WHERE ms_played NOTNULL AND list_contains(getvariable('wanted_files'), file)
)
