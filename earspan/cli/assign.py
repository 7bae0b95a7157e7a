"""`earspan assign`: an assignments file for those who want to run an experiment."""

import csv
import json
import math
import unicodedata
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from earspan.cli.arguments import Assignments
from earspan.cli.terminal import section
from earspan.errors import EarspanError
from earspan.measures.assignment import arm_of
from earspan.settings import Settings
from earspan.settings.file import from_assignments

DAY = ["%Y-%m-%d"]
# A spreadsheet would run a cell that starts with one of these.
FORMULA_SIGNS = ("=", "+", "-", "@")


def assign(
    users: Annotated[
        Path,
        typer.Argument(exists=True, dir_okay=False, help="A table with a column of user ids."),
    ],
    experiment: Annotated[str, typer.Option(help="Its name, which also seeds the assignment.")],
    arm: Annotated[
        list[str], typer.Option(metavar="NAME[=WEIGHT]", help="Each arm, the control first.")
    ],
    start: Annotated[datetime, typer.Option(metavar="DATE", formats=DAY, help="The first day.")],
    days: Annotated[int, typer.Option(min=1, max=3650, help="How long it runs.")] = 7,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A new .csv or .jsonl file.")
    ] = Path("assignments.csv"),
    settings: Assignments = None,
) -> None:
    """Assign users to arms at random. A user's arm depends on the names and weights alone."""
    from earspan.sources.user_lists import read_user_ids

    name, weights = _name(experiment, "--experiment"), _weights(arm)
    ids = read_user_ids(users, from_assignments(Settings, settings or ()))
    first, end = start.date(), (start + timedelta(days)).date()
    rows = [
        {"experiment": name, "user_id": user, "arm": arm_of(name, user, weights)}
        | {"started_at": str(first), "ended_at": str(end)}
        for user in ids
    ]
    _write(output, rows, users.stat().st_mode & 0o666 | 0o600)
    sizes = Counter(row["arm"] for row in rows)
    section(f"Wrote {output}", [f"{arm}: {sizes[arm]:,} users" for arm in weights])
    lines = [f"arm_order = {_toml(list(weights))}"]
    if len(set(weights.values())) > 1:
        shares = ", ".join(f"{_toml(arm)} = {weight:g}" for arm, weight in weights.items())
        lines.append(f"allocation = {{{_toml(name)} = {{{shares}}}}}")
    section("To analyse it, set under [experiments] in earspan.toml", lines)


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _name(text: str, flag: str) -> str:
    """As it will be read back."""
    if not text.strip():
        raise EarspanError(f"{flag} needs a name.")
    return unicodedata.normalize("NFC", text.strip())


def _weights(arms: list[str]) -> dict[str, float]:
    weights = {}
    for arm in arms:
        name, equals, text = arm.partition("=")
        try:
            weight = float(text) if equals else 1
        except ValueError:
            weight = math.nan
        if not 0 < weight < math.inf:
            raise EarspanError(f"--arm {arm}: the weight must be above 0, as in --arm control=9.")
        weights[_name(name, "--arm")] = weight
    if not 2 <= len(arms) == len({name.lower() for name in weights}):
        raise EarspanError("Give two arms or more, each once: --arm control --arm treatment.")
    return weights


def _write(output: Path, rows: list[dict[str, str]], mode: int) -> None:
    as_csv = output.suffix.lower() == ".csv"
    if not as_csv and output.suffix.lower() != ".jsonl":
        raise EarspanError("--output needs a file ending in .csv or .jsonl.")
    if output.exists():
        raise EarspanError(f"{output} exists already. Name a new file with --output.")
    # Escaping such a cell would change the id, and it would match no event.
    if as_csv and any(cell.startswith(FORMULA_SIGNS) for row in rows for cell in row.values()):
        raise EarspanError(
            f"An id or name starts with one of {' '.join(FORMULA_SIGNS)}, which a spreadsheet "
            "would run as a formula. Use --output assignments.jsonl."
        )
    output.touch(mode, exist_ok=False)
    with output.open("w", encoding="utf-8", newline="") as file:
        if as_csv:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows)
