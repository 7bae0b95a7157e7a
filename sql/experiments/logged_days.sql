SELECT DISTINCT played_on AS day FROM earspan_store.events WHERE played_on IS NOT NULL
