"""Splitting tabular and JSON files into cells, for any reader."""
