"""The arguments of `earspan erase`, and what it tells the user."""

from typing import Annotated

import typer

from earspan.cli.arguments import Folder
from earspan.cli.terminal import out, progress_display, section
from earspan.errors import EarspanError
from earspan.project import SETTINGS_FILE, Project

UNTOUCHED = [
    "Your source files, which still hold the listener's rows. rejected_rows says where.",
    "Your own tables in the warehouse, and any exports, copies and backups.",
    "The history of your own Dagster, if you use one, where an error may quote the id.",
]


def erase(
    folder: Folder,
    user: Annotated[list[str], typer.Option(metavar="ID", help="A user id. Repeatable.")],
    unseen: Annotated[
        bool, typer.Option("--unseen", help="Accept an id that no input has yet.")
    ] = False,
) -> None:
    """Remove listeners from a project for good, and keep them out of later runs."""
    project = Project.open(folder)
    with progress_display() as progress:
        from earspan.orchestration.erasing import erase_users
        from earspan.orchestration.launch import run_project

        erasure = erase_users(project, user, progress, unseen=unseen)
    kept = f"Only a salted hash is kept, in {SETTINGS_FILE}, to keep them out of later runs."
    section("Erased", ["Their rows are gone from the project, and the fit with them.", kept])
    section("Untouched", [*UNTOUCHED, *erasure.mentions])
    try:
        with progress_display() as progress:
            # An erasure must neither wait for files that are gone nor lose their rows.
            missing = "keep" if project.settings.refresh.missing_files == "stop" else None
            run_project(
                Project.open(folder),
                progress,
                refit=True,
                rankers=erasure.had_rankers,
                missing_files=missing,
            )
    except EarspanError as error:
        raise EarspanError(
            "The listener is erased, but the tables could not be rebuilt, so their totals are out "
            f"of date until a run succeeds.\n{error}",
            private=error.private,
        ) from None
    out.print("\nEvery table is rebuilt without them, on a new fit.")
