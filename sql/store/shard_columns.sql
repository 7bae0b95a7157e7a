-- Events as the integers that shards hold, with -1 for what is not known.
SELECT
    user_number AS user,
    item_number AS item,
    context_number AS context,
    coalesce(played_on - DATE '1970-01-01', -1) AS day,
    plays,
    coalesce(epoch_us(played_at), 0) AS time,
    coalesce(ms_played, -1) AS ms_played
FROM events
