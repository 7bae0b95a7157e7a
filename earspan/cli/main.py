"""The `earspan` command. Each command imports what it needs, so that `--help` is instant."""

import atexit
import gc
import json
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from earspan.cli.arguments import Assignments, Folder
from earspan.cli.assign import assign
from earspan.cli.compare import compare
from earspan.cli.download import download
from earspan.cli.erase import erase
from earspan.cli.exclusions import change_exclusions
from earspan.cli.expectations import expectations
from earspan.cli.init import WithSeveralPaths, init
from earspan.cli.sql import sql
from earspan.cli.terminal import err, out, printable, progress_display, section
from earspan.errors import EarspanError
from earspan.orchestration.failures import explained, keeping_interrupts
from earspan.project import Project
from earspan.quality import helper
from earspan.report.findings import findings
from earspan.settings import Settings
from earspan.settings.file import from_assignments
from earspan.warehouse import connect

app = typer.Typer(
    help="Measure how broadly people listen, and whether recommendations narrow them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _day(flag: str, help: str) -> object:
    return typer.Option(flag, metavar="DATE", formats=["%Y-%m-%d"], help=help)


@contextmanager
def _saying_if_interrupted() -> Iterator[None]:
    try:
        with keeping_interrupts():
            yield
    except KeyboardInterrupt:
        err.print("Stopped. The warehouse is whole, and the next run continues from here.")
        raise


@app.command()
def demo(folder: Folder = Path("demo")) -> None:
    """Simulate a small service, run everything and print the findings."""
    with progress_display() as progress:
        progress("simulating a service")
        from earspan.scaffold import ensure_demo

        ensure_demo(folder)
    run(folder)
    name = shlex.quote(str(folder))
    suggestions = [
        f"earspan ui {name}",
        f'earspan sql {name} "FROM answers"',
        "earspan init my-project --from PATH",
    ]
    section("Try next", suggestions)


app.command(cls=WithSeveralPaths)(init)


@app.command()
def inspect(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders or archives.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    assignments: Assignments = None,
) -> None:
    """Show what the readers make of some files, with no project."""
    from earspan.sources import inspection

    with progress_display() as progress:
        summary = inspection.inspect(paths, from_assignments(Settings, assignments or ()), progress)
    out.print(json.dumps(summary) if as_json else printable(inspection.in_words(summary)))
    if not summary["rows_kept"]:
        raise EarspanError("There is no usable row.")


@app.command()
def run(
    folder: Folder = Path(),
    first: Annotated[datetime | None, _day("--from", "Backfill from this day, YYYY-MM-DD.")] = None,
    last: Annotated[datetime | None, _day("--to", "Backfill up to and with this day.")] = None,
    refit: Annotated[
        bool, typer.Option("--refit", help="Renew tag vocabulary and vectors.")
    ] = False,
    rankers: Annotated[
        bool, typer.Option("--rankers", help="Also train and evaluate the rankers.")
    ] = False,
    cluster: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of the setting cluster."),
    ] = None,
    missing_files: Annotated[
        Literal["stop", "keep", "drop"] | None,
        typer.Option(help="For this run, in place of the setting refresh.missing_files."),
    ] = None,
) -> None:
    """Bring a project up to date, or backfill the partitions that touch some dates."""
    project = Project.open(folder)
    from earspan.orchestration.up_to_date import is_up_to_date
    from earspan.sources.arrivals import unlisted_files

    if not (first or last or refit or rankers or cluster or missing_files) and is_up_to_date(
        project
    ):
        err.print("Nothing has changed since the last run.")
    else:
        with _saying_if_interrupted(), progress_display() as progress:
            helper.start()
            from earspan.orchestration.launch import run_project

            run_project(
                project,
                progress,
                first=first.date() if first else None,
                last=last.date() if last else None,
                refit=refit,
                rankers=rankers,
                cluster=cluster,
                missing_files=missing_files,
            )
    with connect(folder) as db:
        for heading, sentences in findings(db).items():
            section(heading, sentences)
    if unlisted_files(project):
        from earspan.sources.folders import unread_files

        with project.locked(lambda _: None):
            if unread := unread_files(project):
                err.print(printable(f"\n{unread}"), style="yellow")
    out.print(f"\nTables: {folder / project.warehouse.name}")
    if project.report.exists():
        out.print(f"Report: {folder / project.report.relative_to(project.root)}")


@app.command()
def exclude(
    folder: Folder,
    user: Annotated[list[str] | None, typer.Option(help="A user id. Repeatable.")] = None,
    artist: Annotated[list[str] | None, typer.Option(help="An artist. Repeatable.")] = None,
    item: Annotated[list[str] | None, typer.Option(help="An item id. Repeatable.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take them off the list.")] = False,
) -> None:
    """Leave users, artists or items out of every result. Nothing is deleted."""
    names = {"users": user or [], "artists": artist or [], "items": item or []}
    change_exclusions(Project.open(folder), names, undo)
    lists = Project.open(folder).settings.exclude
    lines = [f"{kind}: {', '.join(listed)}" for kind, listed in lists if listed]
    section("Excluded from the next run on", lines or ["nothing"])


@app.command()
def ui(
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Project folders.")
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The first project's port.")] = 3000,
    together: Annotated[
        Path | None,
        typer.Option(metavar="HOME", help="One UI for all of them, with its state in this folder."),
    ] = None,
) -> None:
    """Open the Dagster UI on this machine, with the same run history as `run`."""
    from earspan.orchestration.ui import ASSET_GRAPH, serve

    projects = [Project.open(folder) for folder in folders or [Path()]]
    serve(
        projects,
        port,
        lambda message: err.print(printable(message)),
        lambda server: out.print(
            f"{' + '.join(project.root.name for project in server.projects.values())} "
            f"is at {server.url}{ASSET_GRAPH} (Ctrl-C stops it)"
        ),
        together,
    )


@app.command()
def simulate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    assignments: Assignments = None,
) -> None:
    """Write a simulated service as plain input files, with its planted truth beside them."""
    from earspan.sources.simulation.files import TRUTH_FILE, write_simulation
    from earspan.sources.simulation.service import Service

    with progress_display() as progress:
        progress("simulating a service")
        write_simulation(folder, from_assignments(Service, assignments or ()))
    out.print(f"Wrote a simulated service to {folder}. Its dials and truth are in {TRUTH_FILE}.")


# A query may begin with a comment, which looks like an option.
app.command(context_settings={"ignore_unknown_options": True})(sql)
app.command()(compare)
app.command()(expectations)
app.command()(download)
app.command()(assign)
app.command()(erase)


def main() -> None:
    # Importing Dagster makes millions of objects and next to no garbage.
    gc.set_threshold(50_000, 20)
    atexit.register(gc.freeze)  # or Python would search them all once more as it ends
    try:
        app()
    except Exception as cause:
        if str(cause) == "Query interrupted":  # all that DuckDB leaves of Ctrl-C
            sys.exit(128 + signal.SIGINT)
        error = explained(cause) or cause
        if not isinstance(error, EarspanError | OSError):
            raise
        detail = getattr(error, "private", "")
        err.print(printable(f"Error: {error}\n{detail}".strip()), style="red")
        sys.exit(1)
