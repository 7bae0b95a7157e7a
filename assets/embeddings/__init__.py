"""The fit, and its item vectors."""
