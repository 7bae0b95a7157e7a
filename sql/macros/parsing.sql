-- From the text of a cell to its value. Each gives NULL for what it cannot read.

-- Many begin with a cheap test for the commonest cells, which gives what the general rule would.

CREATE TEMP MACRO as_text(cell) AS CASE
    WHEN cell IN ('\N', 'NULL', '(null)', '<NA>', '#N/A') THEN NULL
    WHEN cell >= '!' AND NOT suffix(cell, ' ') AND strlen(cell) = length(cell) THEN cell
    ELSE nfc_normalize(nullif(trim(cell), ''))
END;

-- Tools turn the id 101 into 101.0, and 100000 into 1e+05. ="007" is how a spreadsheet keeps zeros.
CREATE TEMP MACRO as_id(cell) AS CASE
    WHEN cell IN ('null', 'None', 'nan', 'NaN', 'N/A') THEN NULL
    WHEN NOT ('.' IN cell OR '+' IN cell OR ',' IN cell OR '=' IN cell) THEN as_text(cell)
    WHEN regexp_full_match(trim(cell), '-?(0|[1-9]\d{0,14})[.,]0{1,2}') THEN regexp_extract(cell, '-?\d+')
    WHEN regexp_full_match(cell, '\d(\.\d+)?[eE]\+0?\d') THEN (cell::DOUBLE::BIGINT)::VARCHAR
    WHEN regexp_full_match(cell, '="[^"]+"') THEN cell[3:-2]
    ELSE as_text(cell)
END;

-- Its last digits are lost, so that different ids may have become one.
CREATE TEMP MACRO is_rounded(id) AS
    ('+' IN id OR '.' IN id) AND regexp_full_match(id, '-?(\d([.,]\d+)?[eE]\+\d+|\d{16,}\.0+)');

CREATE TEMP MACRO is_blank(cell) AS CASE
    WHEN cell IS NULL THEN true
    WHEN cell >= '0' AND cell < ':' THEN false
    ELSE lower(trim(cell)) IN ('', 'na', 'n/a', '#n/a', 'null', 'none', 'nan', 'nat', '\n', '-', '<na>', '(null)')
END;

CREATE TEMP MACRO as_flag(cell) AS CASE
    WHEN cell IS NULL THEN NULL
    WHEN lower(trim(cell)) IN ('true', 't', 'yes', 'y', '1', '1.0', '1,0') THEN true
    WHEN lower(trim(cell)) IN ('false', 'f', 'no', 'n', '0', '0.0', '0,0') THEN false
END;

CREATE TEMP MACRO point_number(text) AS CASE
    WHEN regexp_full_match(text, '[+-]?(\d{1,3}([,\pZ''’]\d{3})+|\d*)(\.\d*)?([eE][+-]?\d{1,2})?')
    THEN try_cast(regexp_replace(text, '[,\pZ''’]', '', 'g') AS DOUBLE)
END;

CREATE TEMP MACRO as_number(cell) AS CASE
    WHEN cell IS NULL THEN NULL
    WHEN try_cast(cell AS UINTEGER)::VARCHAR = cell THEN cell::DOUBLE
    -- A number with an exponent has no thousands to set off.
    WHEN regexp_full_match(cell, '-?\d+\.\d+[eE][+-]?\d{1,2}') THEN cell::DOUBLE
    WHEN getvariable('decimal') = 'comma' THEN point_number(translate(trim(cell), ',.−', '.,-'))
    WHEN regexp_full_match(cell, '-?\d+\.\d+') THEN cell::DOUBLE
    ELSE point_number(replace(trim(cell), '−', '-'))
END;

-- Unix time in seconds, or in thousandths, millionths or billionths of one: from 1973 on, the
-- number of digits tells which.
CREATE TEMP MACRO unix_time(digits) AS CASE
    WHEN len(digits) IN (9, 10) THEN make_timestamptz(digits::BIGINT * 1000000)
    WHEN len(digits) IN (12, 13) THEN make_timestamptz(digits::BIGINT * 1000)
    WHEN len(digits) IN (15, 16) THEN make_timestamptz(digits::BIGINT)
    WHEN len(digits) IN (18, 19) THEN make_timestamptz(left(digits, -3)::BIGINT)
END;

CREATE TEMP MACRO numeric_time(digits) AS coalesce(
    CASE WHEN regexp_full_match(digits, '(19|20)\d{6}(\d{4}|\d{6})?')
         THEN try_strptime(rpad(digits, 14, '0'), '%Y%m%d%H%M%S')::TIMESTAMPTZ END,
    unix_time(digits)
);

CREATE TEMP MACRO spelled_day(text) AS (CASE
    WHEN regexp_matches(text, '^\d{4}')
    THEN try_strptime(text, ['%Y-%m-%d', '%Y/%m/%d', '%Y.%m.%d'])
    WHEN regexp_matches(text, '\pL')
    THEN try_strptime(
        regexp_replace(text, '^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? ', ''),
        ['%d %b %Y', '%d %B %Y', '%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y', '%d-%b-%y',
         '%d-%b-%Y'])
    WHEN getvariable('date_order') = 'year_first'
    THEN try_strptime(text, ['%y/%m/%d', '%y-%m-%d', '%y.%m.%d'])
    WHEN getvariable('date_order') = 'month_first'
    THEN try_strptime(text, ['%m/%d/%y', '%m/%d/%Y', '%m-%d-%Y', '%m.%d.%y', '%m.%d.%Y'])
    ELSE try_strptime(text, ['%d/%m/%y', '%d/%m/%Y', '%d-%m-%Y', '%d.%m.%y', '%d.%m.%Y'])
END)::DATE;

CREATE TEMP MACRO clock_time(clock, half) AS CASE
    WHEN clock = '' THEN TIME '00:00'
    WHEN half = '' THEN try_cast(replace(clock, ',', '.') AS TIME)
    ELSE try_strptime(clock || upper(half), ['%I:%M%p', '%I:%M:%S%p'])::TIME
END;

CREATE TEMP MACRO joined_time(parts) AS try_cast(
    (spelled_day(parts.day) + clock_time(parts.clock, parts.half))::VARCHAR
    || if(parts.zone IN ('UTC', 'GMT'), 'Z', parts.zone) AS TIMESTAMPTZ
);

CREATE TEMP MACRO as_time(cell TIMESTAMPTZ) AS cell,
(cell TIMESTAMP) AS if(in_utc(), make_timestamptz(epoch_us(cell)), cell::TIMESTAMPTZ),
(cell VARCHAR) AS CASE
    WHEN cell IS NULL THEN NULL
    WHEN in_utc() AND regexp_full_match(cell, '\d{4}-\d\d-\d\d[T ][0-2]\d:\d\d:\d\d(\.\d+)?Z?')
    THEN make_timestamptz(epoch_us(try_cast(cell AS TIMESTAMP)))
    WHEN regexp_full_match(cell, '\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)?)?')
    THEN try_cast(cell AS TIMESTAMPTZ)
    -- A spreadsheet's number format puts separators into a Unix time.
    WHEN regexp_full_match(trim(cell), '\d{1,3}([.,\pZ]\d{3}){2,}')
    THEN unix_time(regexp_replace(cell, '\D', '', 'g'))
    -- A spreadsheet counts days from the end of 1899. These are the years 1982 to 2064.
    WHEN regexp_full_match(trim(cell), '[3-5]\d{4}([.,]\d+)?')
    THEN (TIMESTAMP '1899-12-30' + to_seconds(round(86400 * replace(cell, ',', '.')::DOUBLE)))::TIMESTAMPTZ
    WHEN regexp_full_match(trim(cell), '\d+([.,]\d+)?')
    THEN numeric_time(regexp_extract(cell, '\d+'))
    ELSE joined_time(regexp_extract(
        trim(cell),
        '^(.+?)(?:[T ,]+(\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?)\pZ?([AaPp][Mm])? ?'
            || '(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$',
        ['day', 'clock', 'half', 'zone']))
END;

-- What databases and exporters write where they have no time. It always arrives as text.
CREATE TEMP MACRO is_placeholder_time(cell) AS cell IS NULL,
(cell VARCHAR) AS CASE
    WHEN cell >= '2' AND cell < '3' THEN false
    WHEN is_blank(cell) THEN true
    ELSE regexp_full_match(
        trim(cell),
        '(?i:[+-]?inf(inity)?)|(0+|-1|2958465)([.,]0+)?|(0000-00-00|0001-01-01|1899-12-3.|1900-01-01|1969-12-31|1970-01-01'
            || '|9999-|(31[/.]12|12/31)[/.]9999|0?1[/.]0?1[/.]1970|0?1 Jan 1970).*')
END;
