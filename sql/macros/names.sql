-- Time zone rules are slow, and UTC needs none.
CREATE OR REPLACE TEMP MACRO in_utc() AS current_setting('TimeZone') = 'UTC';

CREATE OR REPLACE TEMP MACRO day_of(moment) AS
    CASE WHEN in_utc() THEN make_timestamp(epoch_us(moment))::DATE ELSE moment::DATE END;

-- One artist or title, however it is capitalised and spaced.
CREATE OR REPLACE TEMP MACRO folded(name) AS
    nullif(lower(nfc_normalize(trim(regexp_replace(replace(name, '’', ''''), '[\s\pZ]+', ' ', 'g')))), '');

-- An artist may be named by an id, which some exporters write as a float.
CREATE OR REPLACE TEMP MACRO artist_key(name) AS regexp_replace(folded(name), '^(\d+)\.0+$', '\1');

CREATE OR REPLACE TEMP MACRO folded_list(names) AS [folded(name) FOR name IN names::VARCHAR[]];

-- The same for names that differ only in case, width, spacing or a full stop.
CREATE OR REPLACE TEMP MACRO loosely_spelled(name) AS translate(
    regexp_replace(lower(name), '[\s\pZ]|\.$', '', 'g'),
    'ａｂｃｄｅｆｇｈｉｊｋｌｍｎｏｐｑｒｓｔｕｖｗｘｙｚ０１２３４５６７８９',
    'abcdefghijklmnopqrstuvwxyz0123456789');

-- A track is its artist and title. A bar in the artist is doubled, so no two tracks share an id.
CREATE OR REPLACE TEMP MACRO track_id(artist, title) AS
    replace(folded(artist), '|', '||') || ' | ' || folded(title);
