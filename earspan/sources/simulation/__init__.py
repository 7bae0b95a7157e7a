"""A seeded, made-up streaming service with planted effects."""
