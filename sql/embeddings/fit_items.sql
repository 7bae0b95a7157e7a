SELECT item_id, events, plays FROM earspan_store.items
