"""Whether the trained space follows taste on public data."""
