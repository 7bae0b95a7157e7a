"""The working database, the stored events as arrays, and the published warehouse."""
