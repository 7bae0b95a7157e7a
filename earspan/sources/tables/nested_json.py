"""Records in the JSON that services export: in arrays, in wrapping objects, or one a line."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from earspan.errors import EarspanError
from earspan.sources.streams import head, json_object, numbered_lines, read_json

Record = dict[str, Any]


def keys_in(start: str) -> set[str]:
    """The keys at any depth in the start of a file, which need not be whole. Empty if not JSON."""
    if not start.lstrip().startswith(("[", "{")):
        return set()
    return set(re.findall(r'(?<!\\)"([^"\\]{1,60})"\s*:', start))


def is_blank_json(start: str) -> bool:
    """Empty, or cut short within its first record, so that only its name says what it is."""
    return start.lstrip()[:1] in ("", "[", "{") and "}" not in start


def records(
    file: Path, encoding: str, wrappers: Collection[str] = ()
) -> Iterator[tuple[int, Record | None]]:
    """Each with its line or its place in the document; None for what is not an object.

    `wrappers` are the keys that lead from the top of a document to its records.
    """
    position = 0
    for line, document in _documents(file, encoding):
        for record in _unwrapped(document, wrappers):
            position = max(line, position + 1)
            yield position, record


def member(record: object, *path: str) -> Any:
    """The value under these keys, or None if the way there is missing."""
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def _documents(file: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    first, *later = head(file, encoding).strip().split("\n")
    if not (later and first.startswith("{") and (json_object(first) or json_object(later[0]))):
        yield 1, read_json(file, encoding)
        return
    for number, line in numbered_lines(file, encoding):
        yield number, (document := json_object(line))
    # One bad row would pass, though everything after the cut is missing.
    if document is None:
        raise EarspanError(
            f"{file} is incomplete JSON: it ends within line {number}. Copy or download it again."
        )


def _unwrapped(document: Any, wrappers: Collection[str]) -> Iterator[Record | None]:
    pending = [document]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif not isinstance(value, dict):
            yield None
        elif inner := [value[key] for key in wrappers if isinstance(value.get(key), list | dict)]:
            pending.append(inner[0])
        else:
            yield value
