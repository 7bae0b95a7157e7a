"""Excel workbooks. Every sheet with the same header is read, as one table."""

import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from earspan.errors import EarspanError
from earspan.sources import limits
from earspan.sources.numbers import StoredNumber
from earspan.sources.reader import Batches, batched

# Rows are numbered on from sheet to sheet, in steps that are larger than any sheet.
ROWS_PER_SHEET = 10_000_000
TITLE_ROWS = 50


class WorkbookFile:
    def __init__(self, file: Path, is_header: Callable[[list[str]], bool]) -> None:
        with zipfile.ZipFile(file) as archive:
            limits.UnpackingBudget(file).spend(sum(info.file_size for info in archive.infolist()))
        try:
            with file.open("rb") as stream:
                book = CalamineWorkbook.from_filelike(stream)
                self._sheets = [
                    book.get_sheet_by_name(name, load_merged_cells=False)
                    for name in book.sheet_names
                ]
        except CalamineError:
            raise EarspanError(f"{file} is a damaged workbook. Save it again, or as CSV.") from None
        starts = [
            (sheet, row, [*map(_text, cells)])
            for sheet, content in enumerate(self._sheets)
            for row, cells in enumerate(content.to_python(False, TITLE_ROWS), 1)
        ]
        headers = [start for start in starts if is_header(start[2])]
        self.names = (headers or starts or [(0, 0, [])])[0][2]
        self._header_rows = {sheet: (row, names) for sheet, row, names in reversed(headers)}
        if any(set(names) - {""} != set(self.names) - {""} for _, _, names in headers):
            raise EarspanError(f"{file} has tables with different columns. Save each on its own.")
        if headers:
            self._refuse_doubtful_sheets(file)

    def _refuse_doubtful_sheets(self, file: Path) -> None:
        """A sheet of notes is passed over. One that may hold more rows, or the same, is not."""
        width, seen = len(set(self.names) - {""}), []
        for number, sheet in enumerate(self._sheets):
            if number in self._header_rows:
                if (content := sheet.to_python()) in seen:
                    raise EarspanError(f"{file}: sheet {sheet.name} repeats another. Remove it.")
                seen.append(content)
            elif (
                sum(sum(cell != "" for cell in row) >= width for row in sheet.to_python(nrows=9))
                > 2
            ):
                raise EarspanError(
                    f"{file}: sheet {sheet.name} is as wide as the table but lacks its header. "
                    "Give it the header, or move it to another workbook."
                )

    def batches(self, columns: Mapping[str, str | Sequence[str]]) -> Batches:
        rows = (
            {
                name: cells[own] if isinstance(own, str) else [cells[part] for part in own]
                for name, own in columns.items()
            }
            | {"row_number": number}
            | ({"problem": "repeated_header"} if all(k == v for k, v in cells.items()) else {})
            for number, cells in self._rows()
        )
        return batched(rows, columns)

    def _rows(self) -> Iterator[tuple[int, dict[str, str]]]:
        for place, (sheet, (header_row, names)) in enumerate(sorted(self._header_rows.items())):
            below = self._sheets[sheet].to_python(skip_empty_area=False)[header_row:]
            for row, cells in enumerate(below, header_row + 1):
                if any(texts := [*map(_text, cells)]):
                    yield place * ROWS_PER_SHEET + row, dict(zip(names, texts, strict=False))


def _text(cell: Any) -> str:
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return str(cell // timedelta(milliseconds=1))
    if isinstance(cell, float):  # Excel holds the id 7 as 7.0
        return StoredNumber(int(cell) if cell.is_integer() else cell)
    return str(cell).strip()
