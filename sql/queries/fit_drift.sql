-- Events gained or lost since the fit, as a share of those it was made on. A corrected event is
-- both, and so is one whose artist has changed or become known. Losses are estimated from the
-- sample, so with none the result is exact.
WITH still_here AS (
    SELECT count(*) / greatest(1, (SELECT count(*) FROM fit_sample)) AS share
    FROM fit_sample AS fitted
    LEFT JOIN items USING (item_id)
    SEMI JOIN interactions AS today
        ON today.user_id = fitted.user_id
        AND today.item_id = fitted.item_id
        AND today.played_at IS NOT DISTINCT FROM fitted.played_at
        AND today.channel = fitted.channel
    WHERE folded(artist) IS NOT DISTINCT FROM artist_key
)

SELECT (1 - share) + abs((SELECT count(*) FROM interactions) / greatest(events, 1) - share)
FROM still_here, fit
