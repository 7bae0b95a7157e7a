SELECT user_id, item_id::VARCHAR AS item_id, sum(plays)::DOUBLE AS plays
FROM source
GROUP BY ALL
