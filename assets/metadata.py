"""What the UI shows of a table. Only aggregates: no row ever reaches Dagster."""

import base64
from decimal import Decimal

import dagster as dg

from earspan.assets.answers import report
from earspan.assets.core.build import Build
from earspan.fingerprint import fingerprint
from earspan.project import Project
from earspan.report.figures.catalogue import KEY_FIGURES
from earspan.report.figures.figure import Figure
from earspan.report.images import png
from earspan.report.page import expect_figures
from earspan.sql.answers.report import REPORT
from earspan.sql.schema import Table
from earspan.store.database import one_row

Metadata = dict[str, int | float | str | dg.MetadataValue[str | None]]


def schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                column.name,
                column.type,
                column.description,
                dg.TableColumnConstraints(nullable=column.nullable),
            )
            for column in table.columns
        ]
    )


def figures(build: Build, table: Table) -> Metadata:
    aggregates = {"dagster/row_count": "count(*)", **table.summary}
    values = one_row(build.db, f"SELECT {', '.join(aggregates.values())} FROM {table.name}")
    shown: Metadata = {
        label: _plottable(value)
        for label, value in zip(aggregates, values, strict=True)
        if value is not None
    }
    if build.project.settings.simulated:
        shown["data"] = "simulated"
    project = build.project
    if table.name == REPORT.name:
        shown["report"] = dg.MetadataValue.path(project.report)
    figure = KEY_FIGURES.get(table.name)
    if figure and (image := _image(build, figure, project)):
        address = f"data:image/png;base64,{base64.b64encode(image).decode()}"
        shown["figure"] = dg.MetadataValue.md(f"![{figure.title}]({address})")
    return shown


def _plottable(value: object) -> int | float | str:
    """The UI plots numbers across runs."""
    if isinstance(value, Decimal):
        return float(value)
    return value if isinstance(value, int | float) else str(value)


def _image(build: Build, figure: Figure, project: Project) -> bytes:
    """Empty if there is nothing to show. It is drawn again only when what it shows has changed."""
    floor, simulated = project.settings.comparisons.min_group_size, project.settings.simulated
    key = fingerprint(report.version(build.values), build.digests(*figure.reads))
    folder = project.state / "figures"
    kept = folder / f"{figure.name}.{key}.png"
    if not kept.exists():
        drawn = figure.drawn(build.handed_to(report).db, floor, simulated)
        folder.mkdir(exist_ok=True)
        for outdated in folder.glob(f"{figure.name}.*"):
            outdated.unlink()
        if spec := drawn and drawn.spec:
            expect_figures(project)
        project.keep(kept, png(spec) if spec else b"")
    return kept.read_bytes()
