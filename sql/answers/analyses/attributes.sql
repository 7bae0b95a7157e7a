WITH inputs AS (
    SELECT
        no_channels,
        CASE
            WHEN NOT EXISTS (FROM source_attributes)
            THEN 'It needs an items or artists file with further columns, such as country.'
            WHEN NOT EXISTS (FROM item_attributes)
            THEN 'No column was chosen, or no artist matches. Name some in diversity.item_attributes.'
            WHEN NOT EXISTS (FROM attribute_exposure)
            THEN 'No played item has an attribute. Check that the files use the same ids.'
        END AS no_attributes
    FROM lacks
)

SELECT
    'attribute_exposure' AS analysis,
    no_attributes AS lack,
    (
        SELECT 'Labels cover these shares of plays: '
            || string_agg(format('{} {:.0f}%', attribute, 100 * covered), ', ' ORDER BY attribute) || '.'
        FROM (
            SELECT attribute, sum(share_at_least ORDER BY value) AS covered
            FROM attribute_exposure
            WHERE grain = 'all' AND channel = 'all'
            GROUP BY attribute
        )
    ) AS basis
FROM inputs
UNION ALL
SELECT
    'attribute_gap',
    CASE WHEN NOT EXISTS (FROM attribute_gap) THEN coalesce(no_attributes, no_channels, format(
        'It takes {} users with {} labelled streams in both channels, in the same months.',
        getvariable('comparisons_min_group_size'),
        getvariable('comparisons_min_streams'))) END,
    (SELECT format('Values compared: {:,}, with up to {:,} users.', count(*), max(users)) FROM attribute_gap)
FROM inputs
