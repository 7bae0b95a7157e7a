"""The arguments of `earspan sql`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated

import typer

from earspan.cli.arguments import Folder
from earspan.cli.sql_prompt import Prompt
from earspan.cli.sql_shell import Format, run_query, warn_about
from earspan.errors import EarspanError
from earspan.project import Project
from earspan.warehouse import connect


def sql(
    folder: Folder,
    query: Annotated[str | None, typer.Argument(help="Leave it out for a prompt.")] = None,
    format: Annotated[
        Format | None, typer.Option(help="By default a table, or by the ending of --output.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Write to a file.")] = None,
) -> None:
    """Query the published tables, read-only."""
    if query and query.startswith("--") and "\n" not in query:
        raise EarspanError(f"There is no option {query}. See earspan sql --help.")
    if output:
        format = format or Format.__members__.get(output.suffix[1:].lower())
        if query is None or format in (None, Format.table):
            raise EarspanError(
                "--output needs a query, and a file ending in .csv, .json or .parquet."
            )
    saving = _kept_apart(Project.open(folder), output) if output else nullcontext()
    with connect(folder) as db, saving:
        warn_about(db)
        if query is None and sys.stdin.isatty():
            Prompt(db, format or Format.table).run(Project.open(folder).state / "sql_history")
        else:
            query = sys.stdin.read() if query is None else query
            run_query(db, query, format or Format.table, output)


@contextmanager
def _kept_apart(project: Project, output: Path) -> Iterator[None]:
    """Results must not replace input or be read as input, nor be more open than the project."""
    from earspan.sources.arrivals import listed_files
    from earspan.sources.folders import keep_unread

    is_new = not output.exists()
    try:
        if is_new:
            output.touch()
            project.protect(output)
        if output.resolve() in {file.resolve() for file in listed_files(project)}:
            raise EarspanError(f"{output} would be one of the project's sources. Name another.")
        yield
    except BaseException:
        if is_new:
            output.unlink(missing_ok=True)
        raise
    keep_unread(project, output)
