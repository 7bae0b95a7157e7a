"""One record a line, as JSON or as a Python literal, which is parsed and never evaluated."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from earspan.sources.streams import head, json_object, numbered_lines, read_json

# Python's parser takes several hundred times a line's size in memory.
LITERAL_CHARACTERS = 1 << 20

# A position in the file, its record, and the problem if it has no record.
Records = Iterator[tuple[int, dict[str, Any], str | None]]
# In Python 3.11, `ast` can fail on two threads at once.
_PARSING = threading.Lock()


def holds_records(start: str) -> bool:
    return bool(re.search(r"^[ \t\[]*\{", start, re.MULTILINE))


def loose_records(file: Path, encoding: str) -> Records:
    """Scripts save the lines again as one JSON array, so that is read too."""
    if not head(file, encoding).lstrip().startswith("["):
        yield from _lines(file, encoding)
        return
    for number, record in enumerate(read_json(file, encoding), 1):
        yield (number, record, None) if isinstance(record, dict) else (number, {}, "bad_record")


def _lines(file: Path, encoding: str) -> Records:
    for number, line in numbered_lines(file, encoding):
        if (record := json_object(line)) is not None:
            yield number, record, None
        elif len(line) > LITERAL_CHARACTERS:
            yield number, {}, "implausible_length"
        elif isinstance(literal := _literal(line), dict):
            yield number, literal, None
        else:
            yield number, {}, "bad_record"


def text_at(record: dict[str, Any], key: str) -> str | None:
    """A literal can hold sets, bytes and more, none of which is an id, a name or a time."""
    value = record.get(key)
    return str(value) if type(value) in (str, int, float) else None


def _literal(line: str) -> object:
    try:
        # The warnings are about escapes that Python 2 allowed.
        with _PARSING, warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(line.strip())
    except (SyntaxError, ValueError, TypeError, OverflowError, MemoryError, RecursionError):
        return None
