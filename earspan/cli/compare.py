"""`earspan compare`: whether the answers survive other data or other settings."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

import typer
from rich.table import Table
from rich.text import Text

from earspan.cli.arguments import Assignments
from earspan.cli.terminal import out, printable, progress_display, section
from earspan.errors import EarspanError
from earspan.orchestration.failures import keeping_interrupts
from earspan.project import Project
from earspan.warehouse import connect


def compare(
    folder: Annotated[Path, typer.Argument(metavar="A", help="A project.")],
    other: Annotated[Path | None, typer.Argument(metavar="[B]", help="Another project.")] = None,
    assignments: Assignments = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Set two projects' answers side by side, or A's beside those under other settings."""
    from earspan.report.comparison import Side, compared

    if bool(other) == bool(assignments):
        raise EarspanError("Give a second project, or settings to vary with --set, but not both.")
    rebuilt: list[str] | None = None
    if assignments:
        with keeping_interrupts(), progress_display() as progress:
            from earspan.orchestration.variation import variation

            *sides, rebuilt = variation(Project.open(folder), assignments, progress)
        sides[0] = replace(sides[0], name=str(folder))
    else:
        sides = []
        for own in filter(None, (folder, other)):
            with connect(own) as db:
                sides.append(Side.read(db, str(own), Project.open(own).settings))
    found = compared(*sides) | {"rebuilt": rebuilt}
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        _show(found)


def _show(found: dict[str, Any]) -> None:
    labels = (" (simulated)" * simulated for simulated in found["data"].pop("simulated"))
    names = [name + label for name, label in zip(found["projects"], labels, strict=True)]
    for heading, rows in (("Data", found["data"]), ("Settings that differ", found["settings"])):
        _table([heading, *names], ([key, *map(_value, both)] for key, both in rows.items()))
    answers = found["answers"]
    _table(
        ["Question", *names, "Verdict"],
        (
            [_asked(own), *map(_answer, own["answers"]), "same" if own["same"] else "DIFFERS"]
            for own in answers
        ),
    )
    for own in (own for own in answers if not own["same"]):
        sentences = (row["sentence"] if row else "No such question." for row in own["answers"])
        section(
            _asked(own), [f"{name}: {said}" for name, said in zip(names, sentences, strict=True)]
        )
    same = sum(own["same"] for own in answers)
    notes = [f"{same} of {len(answers)} verdicts are the same." if answers else "No answers."]
    for name in (name for name, behind in zip(names, found["behind"], strict=True) if behind):
        notes.append(f"{name} has changed since its last full run. This shows that run.")
    if found["rebuilt"] is not None:
        notes.append(f"Computed again: {', '.join(found['rebuilt']) or 'nothing'}.")
    section("In sum", notes)


def _table(headings: list[str], rows: Iterable[list[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(Text(printable(heading)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if table.row_count:
        out.print()
        out.print(table, soft_wrap=False)


def _value(value: object) -> str:
    if type(value) is int:
        return f"{value:,}"
    return value if isinstance(value, str) else shorten(json.dumps(value, ensure_ascii=False), 80)


def _asked(own: dict[str, Any]) -> str:
    return ", ".join(filter(None, (own["question"], own["subject"])))


def _answer(row: dict[str, Any] | None) -> str:
    if row is None or row["estimate"] is None:
        return row["verdict"] if row else "not asked"
    size = "{estimate:.3g} ({estimate_low:.3g} to {estimate_high:.3g})".format(**row)
    return "\n".join(
        filter(None, (row["verdict"], size, row["measure"] and f"by {row['measure']}"))
    )
