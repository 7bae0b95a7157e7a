"""Which events count, and as what."""

import re
from collections import Counter
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from earspan.settings.section import Section


def _context_key(context: str) -> str:
    return re.sub(r"[\s_-]+", "_", context.strip().lower())


Contexts = tuple[Annotated[str, AfterValidator(_context_key)], ...]


class Exclude(Section):
    users: tuple[str, ...] = Field((), description="User ids whose events are left out.")
    artists: tuple[str, ...] = Field((), description="Artists, by name in any case.")
    items: tuple[str, ...] = Field((), description="Item ids.")


class Streams(Section):
    min_seconds: float = Field(
        30.0, ge=0, description="A shorter play stays in interactions, with plays = 0."
    )
    max_rejected_share: float = Field(
        0.05, ge=0, le=1, description="A file with a larger share of malformed rows fails the load."
    )
    session_gap_minutes: float = Field(
        30.0, gt=0, description="This long without an event ends a listening session."
    )


class Channels(Section):
    organic: Contexts = Field(
        ("search", "library", "own_playlist", "artist", "album", "organic"),
        description="Contexts in which the listener chose. A context in no list is unknown.",
    )
    algorithmic: Contexts = Field(
        ("radio", "autoplay", "algorithmic_playlist"), description="Programmed by a recommender."
    )
    editorial: Contexts = Field(
        ("editorial_playlist", "charts"), description="Programmed by editors or charts."
    )
    programmed: Contexts = Field(("programmed",), description="Programmed, of no stated kind.")

    @model_validator(mode="after")
    def _each_context_once(self) -> Self:
        counts = Counter(context for _, contexts in self for context in set(contexts))
        if twice := sorted(context for context, count in counts.items() if count > 1):
            raise ValueError(f"{', '.join(twice)} is in more than one list; keep it in one")
        return self
