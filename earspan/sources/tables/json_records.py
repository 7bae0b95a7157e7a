"""Flat JSON objects, one a line or in one array. A key counts wherever it first appears."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from earspan.errors import EarspanError
from earspan.sources.names import name_key
from earspan.sources.reader import Batches, batched
from earspan.sources.streams import json_object, numbered_lines, read_json


class JsonRecordsFile:
    def __init__(self, file: Path, encoding: str, is_array: bool) -> None:
        self._file, self._encoding, self._is_array = file, encoding, is_array

    @cached_property
    def names(self) -> list[str]:
        keys: dict[str, Any] = {}
        for _, record in self._records():
            keys.update(record or {})
        if not keys:
            raise EarspanError(
                f"{self._file} has 0 rows. Save one JSON object a line, or one array of objects."
            )
        return list(keys)

    def batches(self, columns: Mapping[str, str | Sequence[str]]) -> Batches:
        # Scripts change how they spell a key, as in userId and user_id.
        spellings = {
            own: [name for name in self.names if name_key(name) == name_key(own)]
            for own in columns.values()
            if isinstance(own, str)
        }

        def cell(record: dict[str, Any], own: str | Sequence[str]) -> Any:
            if not isinstance(own, str):
                return [record.get(name) for name in own]
            return next((record[name] for name in spellings[own] if name in record), None)

        rows = (
            {name: cell(record or {}, own) for name, own in columns.items()}
            | {"row_number": number, "problem": "bad_json" if record is None else None}
            for number, record in self._records()
        )
        return batched(rows, columns)

    def _records(self) -> Iterator[tuple[int, dict[str, Any] | None]]:
        if self._is_array:
            for number, record in enumerate(read_json(self._file, self._encoding), 1):
                yield number, record if isinstance(record, dict) else None
        else:
            for number, line in numbered_lines(self._file, self._encoding):
                yield number, json_object(line)
