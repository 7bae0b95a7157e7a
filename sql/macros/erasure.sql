CREATE OR REPLACE TEMP MACRO is_among_erased(spelling) AS
    sha256(getvariable('erased_salt') || ':' || spelling)
        IN (SELECT unnest(getvariable('erased_users')::VARCHAR[]));

-- The id 101 may have been erased as its file spells it: 101.0.
CREATE OR REPLACE TEMP MACRO is_erased(user_id) AS coalesce(
    is_among_erased(user_id) OR is_among_erased(user_id || '.0'),
    false
);
