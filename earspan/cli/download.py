"""The `earspan download` command."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from earspan.cli.terminal import progress_display, section
from earspan.errors import EarspanError
from earspan.sources.datasets.downloads import CATALOGUE


def download(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of {', '.join(CATALOGUE)}.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder for its files.")],
    yes: Annotated[bool, typer.Option("--yes", help="Accept the terms without asking.")] = False,
) -> None:
    """Fetch a public data set from its publisher, after showing its terms."""
    if name not in CATALOGUE:
        sets = (f"  {key:20} {s.contents} (about {s.size})" for key, s in CATALOGUE.items())
        raise EarspanError("\n".join([f"No data set is named {name}. These are:", *sets]))
    chosen = CATALOGUE[name]
    facts = [
        f"Size: about {chosen.size}",
        f"Terms: {chosen.terms}",
        f"Credit: {chosen.credit}",
        f"The publisher's own words decide: {chosen.page}",
    ]
    section(chosen.contents, facts)
    if not yes and not typer.confirm("Accept these terms and download?"):
        raise EarspanError("Nothing was downloaded, since the terms were not accepted.")
    with progress_display() as progress:
        from earspan.sources.datasets.fetching import fetch_all

        files = fetch_all(chosen.addresses, folder, progress)
    outcomes = [f"{f.name}: {'fetched' if new else 'already here'}" for f, new in files.items()]
    section(f"In {folder}", outcomes)
    section("Next", [f"earspan init my-project --from {shlex.quote(str(folder))}"])
