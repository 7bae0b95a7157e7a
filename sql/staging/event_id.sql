SELECT if(as_text(event_id) ISNULL, NULL, hash(as_text(event_id))) AS event_hash FROM cells
