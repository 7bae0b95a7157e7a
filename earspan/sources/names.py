"""Matching names however they are spelled."""

import unicodedata
from functools import lru_cache


@lru_cache(4096)
def name_key(name: str) -> str:
    """Only the letters, marks and digits, case-folded: `Hip-Hop` and `hiphop` are one name."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")
