"""`earspan sql`: running one query and writing its result."""

import io
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import redirect_stdout, suppress
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from earspan.cli.terminal import err, printable
from earspan.errors import EarspanError
from earspan.store.database import Connection, identifier, literal, records

ROWS_IN_A_TABLE = 100
SECONDS_BETWEEN_POLLS = 0.1


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    parquet = "parquet"


COPY_OPTIONS = {
    Format.csv: "FORMAT csv",
    Format.json: "FORMAT json, ARRAY",
    Format.parquet: "FORMAT parquet",
}

# A spreadsheet would run a cell such as =1+1, which an apostrophe before it keeps text. Where
# semicolons or tabs separate cells, one can also start in the middle of ours.
FORMULA = r"""(^|[;\t\r\n])([ "]*[=+@＝＋＠－-])|^([\t\r])"""  # noqa: RUF001
AS_TEXT = r"\1'\2\3"
FLOATS = ("FLOAT", "DOUBLE")
NUMBER = r"-?\d+(\.\d+)?([eE][+-]?\d+)?"


def warn_about(db: Connection) -> None:
    """On standard error, so that it is seen beside any result and spoils none."""
    with suppress(duckdb.CatalogException):  # a first run that failed leaves only its checks
        if behind := len(records(db, "FROM table_status WHERE NOT is_current")):
            err.print(f"{behind} tables are behind their inputs: see table_status.", style="yellow")
    if records(db, "FROM duckdb_tables() WHERE comment LIKE 'Simulated data.%'"):
        err.print("These tables hold simulated data.", style="yellow")


def run_query(db: Connection, query: str, format: Format, output: Path | None = None) -> None:
    if format == Format.parquet and output is None:
        raise EarspanError("Parquet needs a file: add --output FILE.")
    # On a thread, since DuckDB does not notice Ctrl-C while the calling thread is at work.
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(_write_result, db, query, format, output)
        try:
            while wait([running], SECONDS_BETWEEN_POLLS).not_done:
                pass
        finally:
            while not running.done():
                db.interrupt()
                wait([running], SECONDS_BETWEEN_POLLS)
    running.result()


def _write_result(db: Connection, query: str, format: Format, output: Path | None) -> None:
    try:
        result = db.sql(query)
        if result is None:
            return
        if format == Format.table:
            _show(result)
            return
        with TemporaryDirectory() as folder:
            file = Path(folder) / "result"
            db.register("query_result", _with_safe_cells(result, format))
            db.execute(f"COPY query_result TO {literal(str(file))} ({COPY_OPTIONS[format]})")
            if output:
                shutil.copyfile(file, output)
            elif sys.stdout.isatty():
                with file.open(encoding="utf-8") as lines:
                    sys.stdout.writelines(map(printable, lines))
            else:
                with file.open("rb") as finished:
                    shutil.copyfileobj(finished, sys.stdout.buffer)
    except duckdb.Error as error:
        raise EarspanError(str(error)) from None


def _show(result: duckdb.DuckDBPyRelation) -> None:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    with redirect_stdout(io.StringIO()) as drawn:
        result.show(max_rows=ROWS_IN_A_TABLE, max_width=width)
    print(printable(drawn.getvalue()), end="")


def _with_safe_cells(result: duckdb.DuckDBPyRelation, format: Format) -> duckdb.DuckDBPyRelation:
    columns = []
    for place, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), 1):
        cell = f"#{place}"
        if format == Format.csv:
            cell, name = _spreadsheet_cell(cell, str(kind)), re.sub(FORMULA, AS_TEXT, name)
        elif format == Format.json and str(kind) in FLOATS:
            # JSON has no number for the Hill order infinity.
            cell = f"if(isfinite({cell}), to_json({cell}), to_json({cell}::VARCHAR))"
        columns.append(f"{cell} AS {identifier(name)}")
    return result.project(", ".join(columns))


def _spreadsheet_cell(cell: str, kind: str) -> str:
    if kind in FLOATS or kind.endswith(("INT", "INTEGER")):
        return cell
    text = f"{cell}::VARCHAR"
    safe = f"regexp_replace({text}, {literal(FORMULA)}, {literal(AS_TEXT)}, 'g')"
    if kind.startswith(("VARCHAR", "ENUM")):
        return safe
    return f"if(regexp_full_match({text}, {literal(NUMBER)}), {text}, {safe})"
