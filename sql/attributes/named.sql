SELECT
    count(*),
    0,
    0,
    format(
        'No item has a value for {}. Correct diversity.item_attributes, or how artists are named. {}',
        string_agg(attribute, ', ' ORDER BY attribute),
        coalesce(
            'The files have: '
                || (SELECT string_agg(DISTINCT attribute, ', ' ORDER BY attribute) FROM source_attributes)
                || '.',
            'No items or artists file has further columns.'))
FROM (
    SELECT unnest(folded_list(try_cast(getvariable('diversity_item_attributes') AS VARCHAR[]))) AS attribute
)
ANTI JOIN item_attributes USING (attribute)
