-- A play that has a row for its start and one for its end counts at the end, which has its length.
SELECT CASE
    WHEN is_blank(event_type) OR regexp_full_match(
        kind,
        '(track|song)?(play|listen|stream|scrobble|skip)(s|ed|d|ped)?(track|song)?(end|ended|completed?)?'
            || '|nextsong')
        THEN NULL
    WHEN regexp_matches(
        kind,
        'start|like|love|thumb|favou?rite|save|share|follow|search|impression|click|view|lyric|pause'
            || '|resume|seek|log(in|out)|add|remove|download|rat(e|ing)|purchase')
        THEN 'not_a_listen'
    ELSE 'bad_event_type'
END AS fault
FROM (SELECT event_type, regexp_replace(lower(event_type), '[^\pL\d]', '', 'g') AS kind FROM cells)
