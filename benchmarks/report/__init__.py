"""The report at a million users."""
