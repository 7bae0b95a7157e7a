-- `own_rule` is true where the source has already judged its plays.
CREATE OR REPLACE TEMP MACRO long_enough(ms_played, own_rule) AS
    own_rule OR coalesce(ms_played >= 1000 * getvariable('streams_min_seconds'), true);

CREATE OR REPLACE TEMP MACRO listed(name, names) AS list_contains(names::VARCHAR[], name);

-- An edge of strength 0 counts only under equal weighting.
CREATE OR REPLACE TEMP MACRO counts_as_edge(strength) AS
    getvariable('tags_weighting') = 'equal' OR coalesce(strength > 0, true);

-- `left_out` comes from tag_labels, so it is NULL for a tag that the settings do not name.
CREATE OR REPLACE TEMP MACRO is_wanted(left_out) AS
    NOT coalesce(left_out, getvariable('tags_styles_only'));

-- A seeded random number per text. Unlike hash(), it is the same in every DuckDB version.
CREATE OR REPLACE TEMP MACRO seeded(text) AS
    md5_number_lower(concat(getvariable('seed'), ':', text));
