-- Everyone under listening_mix, if comparisons.cut_by names it.
SELECT user_index, 'listening_mix' AS attribute, coalesce(listening_mix, 'unknown') AS segment
FROM earspan_store.users
LEFT JOIN mixes USING (user_id)
WHERE listed('listening_mix', folded_list(getvariable('comparisons_cut_by')))
