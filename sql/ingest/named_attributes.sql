-- A misspelt attribute would otherwise leave an effect unadjusted, and nobody would know.
WITH named AS (
    SELECT unnest(list_concat(
        [own FOR own IN folded_list(getvariable('comparisons_cut_by')) IF own <> 'listening_mix'],
        folded_list(getvariable('outcomes_adjust_for')))) AS attribute
)

SELECT
    count(*),
    0,
    0,
    format(
        'No user has a value for {}. Correct comparisons.cut_by or outcomes.adjust_for. {}',
        string_agg(DISTINCT attribute, ', ' ORDER BY attribute),
        coalesce(
            'The attributes are: '
                || (SELECT string_agg(DISTINCT attribute, ', ' ORDER BY attribute) FROM user_attributes)
                || '.',
            'There is no users file with attributes.'))
FROM named
ANTI JOIN user_attributes USING (attribute)
