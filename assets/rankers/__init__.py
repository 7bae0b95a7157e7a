"""Training rankers, and auditing their lists."""
