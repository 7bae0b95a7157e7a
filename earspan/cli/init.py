"""The arguments of `earspan init`."""

import shlex
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from earspan.cli.arguments import Assignments, Folder
from earspan.cli.terminal import section
from earspan.errors import EarspanError
from earspan.project import SETTINGS_FILE
from earspan.settings import Source

Paths = list[str] | None
ONE_VALUE = ("--set", "--borrow", "--context")


class WithSeveralPaths(TyperCommand):
    """A flag takes all the paths that follow it, as a shell gives them for a pattern."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spread: list[str] = []
        flag, has_folder = None, False
        for before, argument in zip([None, *args], args, strict=False):
            if argument.startswith("--"):
                flag = argument.partition("=")[0]
            elif flag and before != flag and has_folder:
                spread.append("--from" if flag in ONE_VALUE else flag)
            elif before != flag or flag is None:
                has_folder = True
            spread.append(argument)
        return super().parse_args(ctx, spread)


def _role(help: str) -> Any:
    return typer.Option(metavar="PATH...", help=help, rich_help_panel="Or name each file's role")


def init(
    folder: Folder,
    paths: Annotated[
        Paths, typer.Option("--from", metavar="PATH...", help="Files, folders or archives.")
    ] = None,
    settings: Assignments = None,
    borrow: Annotated[
        Paths,
        typer.Option(metavar="PATH", help="A project or data set to take tags and vectors from."),
    ] = None,
    events: Annotated[
        Paths, _role("The log. A DuckDB table is FILE/TABLE, here and below.")
    ] = None,
    context: Annotated[Paths, _role("NAME=PATH: events that all have this context.")] = None,
    tags: Annotated[Paths, _role("Items and their tags.")] = None,
    artist_tags: Annotated[Paths, _role("Artists and their tags.")] = None,
    items: Annotated[Paths, _role("Items' titles, artists and any attributes.")] = None,
    artists: Annotated[Paths, _role("Artists and any attributes, such as country.")] = None,
    playlists: Annotated[Paths, _role("Playlists to train vectors on.")] = None,
    vectors: Annotated[Paths, _role("Item vectors, in place of training.")] = None,
    users: Annotated[Paths, _role("Users and their attributes.")] = None,
    subscriptions: Annotated[Paths, _role("Who held which plan, and when.")] = None,
    assignments: Annotated[Paths, _role("The arms of experiments.")] = None,
    recommendations: Annotated[Paths, _role("Lists to audit.")] = None,
) -> None:
    """Recognise input files and write a commented earspan.toml."""
    from earspan.scaffold import init_project

    by_input = {
        **{"events": events, "item_tags": tags, "artist_tags": artist_tags, "items": items},
        **{"playlists": playlists, "item_vectors": vectors, "users": users},
        **{"subscriptions": subscriptions, "assignments": assignments},
        **{"artists": artists, "recommendations": recommendations},
    }
    roles = [_source(path, name) for name, given in by_input.items() for path in given or ()]
    for name, _, path in (given.partition("=") for given in context or ()):
        if not (name and path):
            raise EarspanError("Write --context NAME=PATH, such as radio=stations.csv.")
        roles.append(_source(path, "events", name))
    if not (paths or roles):
        raise EarspanError("Name the input, with --from PATH or --events PATH.")
    new = init_project(folder, paths or (), settings or (), borrow or (), roles)
    section(f"Wrote {folder / SETTINGS_FILE}", new.describe())
    section("Next", [f"earspan run {shlex.quote(str(folder))}"])


def _source(path: str, input_name: str, context: str | None = None) -> Source:
    fields = {"format": "plain", "path": path, "input": input_name, "context": context}
    return Source.model_validate(fields)
