"""`earspan expectations`: our suite for a table, as a file for the user to change."""

from typing import Annotated

import typer

from earspan.cli.arguments import Folder
from earspan.cli.terminal import out
from earspan.errors import EarspanError, did_you_mean
from earspan.project import Project


def expectations(folder: Folder, table: Annotated[str, typer.Argument(metavar="TABLE")]) -> None:
    """Write our Great Expectations suite for a table, as the start of one of your own."""
    from earspan.assets.registry import TABLES
    from earspan.quality.suites import our_suite

    project = Project.open(folder)
    if table not in TABLES:
        remedy = did_you_mean(table, TABLES, "The manual lists the tables.")
        raise EarspanError(f"No table that takes a suite is named {table}. {remedy}")
    file = project.suite_file(table)
    shown = folder / file.relative_to(project.root)
    if file.exists():
        raise EarspanError(f"{shown} is there already. Move it away to get a new one.")
    file.parent.mkdir(exist_ok=True)
    file.write_text(our_suite(TABLES[table]).as_json(), encoding="utf-8")
    out.print(f"Wrote {shown}. From the next run on, every row of {table} must pass it.")
