-- Events gained or lost since the fit, as a share of those it was made on. A corrected event is
-- both, and so is one whose artist has changed or become known. Losses are estimated from the
-- sample, so with none the result is exact.
WITH still_here AS (
    SELECT count(*) / greatest(1, (SELECT count(*) FROM fit_sample)) AS share
    FROM fit_sample AS fitted
    LEFT JOIN items USING (item_id)
    JOIN earspan_store.users USING (user_id)
    JOIN earspan_store.items AS stored USING (item_id)
    SEMI JOIN (FROM earspan_store.events JOIN earspan_store.contexts USING (context_number)) AS today
        ON today.user_number = users.user_number
        AND today.item_number = stored.item_number
        AND today.played_at IS NOT DISTINCT FROM fitted.played_at
        AND today.channel = fitted.channel
    WHERE folded(artist) IS NOT DISTINCT FROM artist_key
)

SELECT (1 - share) + abs((SELECT count(*) FROM earspan_store.events) / greatest(events, 1) - share)
FROM still_here, fit
