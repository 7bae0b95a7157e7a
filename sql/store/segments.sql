-- Everyone, and everyone again under each attribute of the users file in comparisons.cut_by.
WITH listeners AS (
    SELECT user_id, user_index FROM earspan_store.users
),

cuts AS (
    SELECT unnest(folded_list(getvariable('comparisons_cut_by'))) AS attribute
    EXCEPT
    SELECT 'listening_mix'
)

SELECT user_id, user_index, 'all' AS attribute, 'all' AS segment
FROM listeners
UNION ALL
SELECT user_id, user_index, attribute, coalesce(value, 'unknown')
FROM listeners
CROSS JOIN cuts
LEFT JOIN user_attributes USING (user_id, attribute)
