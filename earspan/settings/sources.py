"""Where the input is, and how to read it."""

from typing import Annotated, Literal
from zoneinfo import available_timezones

from pydantic import AfterValidator, Field

from earspan.settings.section import Section

InputName = Literal[
    "events",
    "item_tags",
    "artist_tags",
    "items",
    "artists",
    "playlists",
    "item_vectors",
    "users",
    "subscriptions",
    "assignments",
    "recommendations",
]


def _known_zone(name: str) -> str:
    if name not in available_timezones() - {"localtime", "Factory"}:
        raise ValueError("not a time zone; use a name such as UTC or Europe/Paris")
    return name


def _text_encoding(name: str) -> str:
    try:
        "text".encode(name.replace("unicode", "utf-8"))
    except LookupError:
        raise ValueError("not an encoding; use a name such as unicode or cp1252") from None
    return name


Zone = Annotated[str, AfterValidator(_known_zone)]


class Reading(Section):
    encoding: Annotated[str, AfterValidator(_text_encoding)] = Field(
        "unicode", description="Encoding of text files, such as cp1252. unicode is UTF-8 or UTF-16."
    )
    date_order: Literal["auto", "day_first", "month_first", "year_first"] = Field(
        "auto",
        description="How to read 01/02/2024: day_first, month_first or, for 24/02/01, year_first. "
        "With auto, the file must show which.",
    )
    decimal: Literal["auto", "point", "comma"] = Field(
        "auto", description="The decimal mark: point or comma. With auto, the file must show which."
    )
    tag_separator: str = Field(
        "auto",
        min_length=1,
        description="What separates tags in one cell, or none. With auto, lists stop the load.",
    )
    timezone: Literal["project"] | Zone = Field(
        "project", description="Zone of times written without an offset, if not the project's."
    )


class Source(Section):
    format: str
    path: str
    input: InputName | None = None
    # For a DuckDB file: the SELECT that gives its rows.
    query: str | None = None
    # Of all its events, in place of a column.
    context: str | None = None
    # Whose listening a personal export is.
    user: str | None = None
    # Take only its tags and vectors, by artist name.
    borrow: bool = False
    reading: Reading = Reading()
