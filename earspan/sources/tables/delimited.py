"""CSV, TSV and the like. Every cell is text, and every row is accounted for."""

import csv
import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from earspan.errors import EarspanError
from earspan.sources import limits
from earspan.sources.reader import Batches
from earspan.sources.streams import InShortBlocks, codec_of, head, open_bytes, wrong_encoding
from earspan.sources.tables.columns import as_lists
from earspan.sources.tables.texts import all_of, may_hold

DELIMITERS = ",\t;|"
TITLE_ROWS = 50


class DelimitedFile:
    """Made directly for a file with no header, or by `with_header`."""

    def __init__(
        self, file: Path, encoding: str, delimiter: str, names: Sequence[str], header_row: int = 0
    ) -> None:
        self.file, self.encoding = file, encoding
        self.delimiter, self.names, self._header_row = delimiter, list(names), header_row
        # In tab-separated text a quote is a character, unless it wraps the whole cell.
        self._quoted = delimiter != "\t"
        self._fields = [str(index) for index in range(len(names))]

    @classmethod
    def with_header(cls, file: Path, encoding: str, is_header: Callable[[list[str]], bool]) -> Self:
        """The first row that `is_header`, under any delimiter; failing that, the first row."""
        lines = head(file, encoding).split("\n", TITLE_ROWS)[:TITLE_ROWS]
        candidates = (
            (delimiter, cells_of(line, delimiter), row)
            for row, line in enumerate(lines, 1)
            for delimiter in sorted(DELIMITERS, key=line.count, reverse=True)
            if line.strip()
        )
        first = next(candidates, (",", [], 0))
        headers = (own for own in chain([first], candidates) if is_header(own[1]))
        return cls(file, encoding, *next(headers, first))

    def batches(self, columns: Mapping[str, str | Sequence[str]]) -> Batches:
        for rows in self._rows():
            self._refuse_unclosed_quote(rows)
            # The narrowest column is the quickest to show that no row is blank.
            cells = sorted(rows.select(self._fields).columns, key=lambda column: column.nbytes)
            blank = all_of(pc.equal(pc.utf8_trim_whitespace(c), "") for c in cells)
            if pc.any(blank).as_py():
                rows = rows.filter(pc.or_(pc.invert(blank), pc.is_valid(rows["problem"])))
            chosen = {name: self._column(rows, own) for name, own in columns.items()}
            problem = rows["problem"]
            if may_hold(rows[self._fields[-1]], self.names[-1]):
                problem = pc.if_else(self._repeats_header(rows), "repeated_header", problem)
            yield pa.table({"row_number": rows["row_number"], "problem": problem, **chosen})

    def _rows(self) -> Batches:
        """Arrow sets rows of another width aside, so row numbers are counted around them."""
        odd: deque[arrow_csv.InvalidRow] = deque()
        next_row = self._header_row + 1
        for batch in self._even_rows(odd):
            skipped = [row.number for row in odd.copy()]
            numbers = np.arange(next_row, next_row + len(batch) + len(skipped))
            numbers = numbers[~np.isin(numbers, skipped)][: len(batch)] if skipped else numbers
            next_row = int(numbers[-1]) + 1 if len(numbers) else next_row
            yield (
                pa.table(batch)
                .append_column("row_number", pa.array(numbers))
                .append_column("problem", pa.nulls(len(batch), pa.string()))
            )
            if passed := [odd.popleft() for number in skipped if number < next_row]:
                yield self._odd_rows(passed)
        if odd:
            yield self._odd_rows(list(odd))

    def _even_rows(self, odd: "deque[arrow_csv.InvalidRow]") -> Batches:
        def set_aside(row: arrow_csv.InvalidRow) -> str:
            odd.append(row)
            return "skip"

        try:
            with open_bytes(self.file) as stream:
                yield from arrow_csv.open_csv(
                    InShortBlocks(stream, self.file, self._with_doubled_quotes),
                    arrow_csv.ReadOptions(
                        use_threads=False,  # threads would lose the row numbers
                        block_size=limits.LINE_BYTES,
                        skip_rows=self._header_row,
                        column_names=self._fields,
                        encoding=codec_of(self.file, self.encoding).removesuffix("-sig"),
                    ),
                    arrow_csv.ParseOptions(
                        delimiter=self.delimiter,
                        quote_char='"' if self._quoted else False,
                        newlines_in_values=self._quoted,
                        ignore_empty_lines=False,
                        invalid_row_handler=set_aside,
                    ),
                    arrow_csv.ConvertOptions(column_types=dict.fromkeys(self._fields, pa.string())),
                )
        except UnicodeError:
            raise wrong_encoding(self.file, self.encoding) from None
        except pa.ArrowInvalid as error:
            if re.search("Empty CSV|Could not skip", str(error)):  # nothing below the header
                return
            if "straddl" in str(error):
                raise limits.line_too_long(self.file) from None
            raise wrong_encoding(self.file, self.encoding) from None

    def _with_doubled_quotes(self, lines: bytes) -> bytes:
        """Spark and MySQL put a backslash before a quote. A cell that is right as it is stays."""
        if not self._quoted or b"\\" not in lines or b'\\"' not in lines:  # one byte is quicker
            return lines
        end = rb"(?=[%b\r\n]|\Z)" % self.delimiter.encode()
        cell = rb'"(?:[^"]|"")*+"%b|"((?:[^"\\\n]|\\.)*+)"%b' % (end, end)
        return re.sub(cell, _doubled, lines)

    def _odd_rows(self, rows: "list[arrow_csv.InvalidRow]") -> pa.Table:
        """Extra empty cells are only a trailing separator. Any other width is ragged."""
        width, records = len(self._fields), []
        for row in rows:
            if self._swallows_rows(row.text):
                raise self._unclosed_quote(row.number)
            cells = cells_of(row.text, self.delimiter, self._quoted)
            ragged = any(cells) if len(cells) < width else any(cells[width:])
            records.append(
                dict(zip(self._fields, cells + [""] * width, strict=False))
                | {"row_number": row.number, "problem": "ragged_row" if ragged else None}
            )
        types = dict.fromkeys([*self._fields, "problem"], pa.string()) | {"row_number": pa.int64()}
        return pa.Table.from_pylist(records, pa.schema(types))

    def _column(self, rows: pa.Table, own: str | Sequence[str]) -> pa.Array:
        if not isinstance(own, str):
            return as_lists([self._column(rows, name) for name in own])
        written = rows[str(self.names.index(own))]
        cells = pc.utf8_trim_whitespace(written.combine_chunks())
        if not may_hold(written, '"'):
            return cells
        # Arrow takes off quotes unless a space comes before them.
        before = " +" if self._quoted else r"\s*"
        wrapped = pc.match_substring_regex(written, rf'^{before}"([^"]|"")*"\s*$').combine_chunks()
        inner = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
        return pc.if_else(wrapped, inner, cells)

    def _repeats_header(self, rows: pa.Table) -> pa.Array:
        """Files joined end to end repeat their header, with its byte-order mark."""
        cells = (pc.utf8_trim(rows[field], '\ufeff" ') for field in self._fields)
        return all_of(map(pc.equal, cells, self.names))

    def _refuse_unclosed_quote(self, rows: pa.Table) -> None:
        """A stray quote makes one cell of the rows after it, which would be lost unseen."""
        for field in self._fields if self._quoted else ():
            if not may_hold(rows[field], "\r", "\n"):
                continue
            has_break = pc.match_substring_regex(rows[field], "[\r\n]")
            for row in rows.select([field, "row_number"]).filter(has_break).to_pylist():
                if self._swallows_rows(row[field]):
                    raise self._unclosed_quote(row["row_number"])

    def _swallows_rows(self, text: str) -> bool:
        later_lines = re.split("[\r\n]", text)[1:]
        return any(line.count(self.delimiter) >= len(self.names) - 1 for line in later_lines)

    def _unclosed_quote(self, row_number: int) -> EarspanError:
        return EarspanError(
            f"{self.file}, row {row_number}: a quote opens here and runs over the rows below. "
            "Close or remove it."
        )


def _doubled(cell: re.Match[bytes]) -> bytes:
    if cell[1] is None:
        return cell[0]
    return b'"%b"' % re.sub(rb'\\(["\\])', rb"\1", cell[1]).replace(b'"', b'""')


def cells_of(line: str, delimiter: str, quoted: bool = True) -> list[str]:
    if not quoted:
        return [cell.strip() for cell in line.split(delimiter)]
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        cells = [line]
    return [cell.strip() for cell in cells]
