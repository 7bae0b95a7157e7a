CREATE OR REPLACE TEMP MACRO is_erased(user_id) AS coalesce(
    sha256(getvariable('erased_salt') || ':' || user_id)
        IN (SELECT unnest(getvariable('erased_users')::VARCHAR[])),
    false
);
