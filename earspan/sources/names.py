"""Matching names however they are spelled, and listing them in messages."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache


@lru_cache(4096)
def name_key(name: str) -> str:
    """Only the letters, marks and digits, case-folded: `Hip-Hop` and `hiphop` are one name."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")


def some_of(names: Sequence[str], most: int = 5, separator: str = ", ") -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + more
