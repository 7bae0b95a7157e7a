-- Both rows of every overlapping pair. A row that ends as the next starts does not overlap it.
SELECT DISTINCT own.*
FROM subscriptions AS own
JOIN subscriptions AS other
    ON other.user_id = own.user_id
    AND (other.file, other.position) <> (own.file, own.position)
    AND own.started_at < coalesce(other.ended_at, 'infinity')
    AND other.started_at < coalesce(own.ended_at, 'infinity')
ORDER BY own.user_id, own.started_at, own.position
