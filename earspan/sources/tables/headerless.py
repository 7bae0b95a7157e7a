"""Published tables with no header, which are known by the shape of their cells."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from earspan.sources.reader import Batches
from earspan.sources.tables.delimited import DELIMITERS, DelimitedFile

LINES_TO_JUDGE = 20

# Each column's name to a pattern for its cells, in the file's order.
Shape = Mapping[str, str]


class HeaderlessFile(DelimitedFile):
    has_added_header = False
    _quotes_are_characters = False

    @classmethod
    def matching(cls, file: Path, encoding: str, start: str, shape: Shape) -> Self | None:
        """The table, if at least half of the first lines of `start` have this shape."""
        first_lines = enumerate(start.split("\n", LINES_TO_JUDGE)[:LINES_TO_JUDGE], 1)
        lines = [(row, line) for row, line in first_lines if line.strip(f"{DELIMITERS} ")]
        for delimiter in DELIMITERS if lines else ():
            pattern = re.compile(_row_pattern(shape, delimiter))
            if 2 * sum(bool(pattern.fullmatch(line)) for _, line in lines) >= len(lines):
                # Any other line above the data is read, so that the ledger shows it.
                headers = (row for row, line in lines if _is_header(line, delimiter, len(shape)))
                first_data = next(row for row, line in lines if pattern.fullmatch(line))
                header_row = next((row for row in headers if row < first_data), 0)
                table = cls(file, encoding, delimiter, list(shape), header_row)
                table.has_added_header = header_row > 0
                table._quotes_are_characters = delimiter == "\t" and not start.startswith('"')
                return table
        return None

    def _column(self, rows: pa.Table, own: str | Sequence[str]) -> pa.Array:
        """The publishers never quote, so the marks around "Heroes" belong to its title."""
        if self._quotes_are_characters and isinstance(own, str):
            return pc.utf8_trim_whitespace(rows[str(self.names.index(own))].combine_chunks())
        return super()._column(rows, own)


def rejecting(batches: Batches, column: str, pattern: str, problem: str) -> Batches:
    """Gives this problem to each row whose cell does not match."""
    for batch in batches:
        fits = pc.match_substring_regex(batch[column], f"^(?:{pattern})$")
        problems = pc.coalesce(batch["problem"], pc.if_else(fits, None, problem))
        yield batch.drop_columns("problem").append_column("problem", problems)


def _row_pattern(shape: Shape, delimiter: str) -> str:
    separator = re.escape(delimiter)
    return separator.join(f' *"?(?:{cell})"? *' for cell in shape.values()) + f"{separator}*"


def _is_header(line: str, delimiter: str, width: int) -> bool:
    names = line.rstrip(delimiter).split(delimiter)
    return len(names) == width and not re.search(r"\d", line)
