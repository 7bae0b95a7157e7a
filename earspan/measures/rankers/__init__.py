"""Ranking songs for users, and judging the lists."""
