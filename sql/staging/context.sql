SELECT regexp_replace(lower(as_text(context)), '[\s_-]+', '_', 'g') AS context FROM cells
