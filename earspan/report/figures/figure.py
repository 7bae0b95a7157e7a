"""A figure is one query and a way to draw its rows. Small groups are withheld here, for all."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import scipy

from earspan.answers.verdict import LEAST_COVERAGE
from earspan.report.figures.charts import Rows, Spec, column, distinct, whole_spec
from earspan.sql import files
from earspan.store.database import Connection, literal, records, scalar

SIMULATED = "Simulated data: not evidence about real listeners"


class Drawing(NamedTuple):
    reading: str
    panels: list[Spec]
    columns: int = 2
    # In place of the query's rows, where drawing adds to them or sums them up.
    rows: Rows | None = None


class Drawn(NamedTuple):
    query: str
    reading: str | None = None
    note: str | None = None
    spec: Spec | None = None


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    # How it is made. A variable's name in braces stands for its value.
    note: str
    # None if the rows are too few to make a figure.
    draw: Callable[[Rows], Drawing | None]
    # In sql/report/, if not `name`. Its column `users` says how many a row stands for.
    query: str | None = None
    # The query's variables, besides the settings and least_coverage.
    variables: Mapping[str, object] = field(default_factory=dict)

    @property
    def reads(self) -> tuple[str, ...]:
        read = {name for file in (self._file, *self._parts) for name in files.tables_read_by(file)}
        return tuple(sorted(read - {Path(part).name for part in self._parts}))

    @property
    def _parts(self) -> list[str]:
        """What several queries share is in sql/report/parts/, and is read by its file's name."""
        read = files.tables_read_by(self._file)
        return [part for part in files.queries_in("report/parts") if Path(part).name in read]

    @property
    def _file(self) -> str:
        return f"report/{self.query or self.name}"

    def drawn(self, db: Connection, floor: int, simulated: bool) -> Drawn | None:
        """None if there is nothing to draw, and no spec if all that there is is withheld."""
        query = self.standalone_query(db)
        found = records(db, query)
        rows = [_plain(row) for row in found if row["users"] >= floor]
        left_out = len(found) - len(rows)
        drawing = self.draw(rows) if rows else None
        if drawing is None:
            return Drawn(query) if left_out else None
        note = re.sub(r"\{(\w+)\}", lambda name: self._value(db, name[1]), self.note)
        if left_out:
            note += (
                f" Withheld, as they stand for fewer than {floor} users: {left_out:,} of the "
                f"query's {len(found):,} rows."
            )
        rows = [_plain(row) for row in drawing.rows or rows]
        remarks = [SIMULATED] * simulated + [drawing.reading]
        spec = whole_spec(self.title, remarks, rows, drawing.panels, drawing.columns)
        return Drawn(query, drawing.reading, note, spec)

    def standalone_query(self, db: Connection) -> str:
        """With values in place of variables, so that it runs in any DuckDB client."""
        parts = {Path(part).name: files.query(part) for part in self._parts}
        query = files.query(self._file, **parts).strip()
        return re.sub(r"getvariable\('(\w+)'\)", lambda name: self._value(db, name[1]), query)

    def _value(self, db: Connection, variable: str) -> str:
        if variable in (own := {"least_coverage": LEAST_COVERAGE, **self.variables}):
            return _in_sql(own[variable])
        return _in_sql(scalar(db, f"SELECT getvariable('{variable}')"))


def rank_correlation(rows: Rows, first: str, second: str) -> str:
    """Spearman's, for a reading."""
    if min(len(distinct(rows, name)) for name in (first, second)) < 3:
        return "undefined"
    return f"{scipy.stats.spearmanr(column(rows, first), column(rows, second)).statistic:.2f}"


def _in_sql(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_in_sql, value))}]"
    return literal(value) if isinstance(value, str) else str(value)


def _plain(row: Mapping[str, Any]) -> dict[str, Any]:
    """Fit for JSON, and without the last digits, which depend on the order of a sum."""

    def plain(value: Any) -> Any:
        if isinstance(value, float | Decimal):
            return int(value) if value == int(value) else float(f"{value:.6g}")
        if isinstance(value, str):  # the renderer would end the process
            return re.sub("[\x00-\x08\x0b-\x1f\x7f\ufffe\uffff]", "\ufffd", value)
        return value.isoformat() if isinstance(value, date) else value

    return {name: plain(value) for name, value in row.items()}
