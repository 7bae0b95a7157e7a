"""Two sets of answers side by side, with what differs in their data and settings."""

import json
from dataclasses import dataclass
from typing import Any, Self

import duckdb

from earspan.errors import EarspanError
from earspan.settings import Settings
from earspan.store.database import Connection, records
from earspan.store.working import variables

# They change how a run works, and no result.
IMMATERIAL = ("format_version", "memory_limit", "cluster", "partitions", "refresh.", "erased.salt")
DATA = "SELECT simulated, users, items, plays, COLUMNS('^(first|last)_day$')::TEXT FROM dataset"


@dataclass(frozen=True)
class Side:
    name: str
    data: dict[str, Any]
    settings: dict[str, Any]
    answers: dict[tuple[str, str | None], dict[str, Any]]
    # Whether the project has changed since these answers were made.
    is_behind: bool

    @classmethod
    def read(cls, db: Connection, name: str, settings: Settings) -> Self:
        """With the settings that made the answers, which earspan.toml may no longer hold."""
        try:
            (data,) = records(db, DATA)
            rows = records(db, "FROM answers")
            (status,) = records(db, "FROM table_status WHERE table_name = 'answers'")
        except (duckdb.CatalogException, ValueError):
            raise EarspanError(f"{name} has no answers yet. Run it first.") from None
        now = variables(settings) | settings.model_dump(mode="json", include={"columns"})
        used = now | json.loads(status["settings"] or "{}")
        answers = {(row.pop("question"), row.pop("subject")): row for row in rows}
        return cls(name, data, used, answers, used != now or not status["is_current"])


def compared(first: Side, second: Side) -> dict[str, Any]:
    """In each pair of values, the first is that of the first project."""
    sides = first, second
    keys = (key for key in first.settings | second.settings if not key.startswith(IMMATERIAL))
    settings = {key: [side.settings.get(key) for side in sides] for key in keys}
    answers = []
    for question, subject in first.answers | second.answers:
        both = [side.answers.get((question, subject)) for side in sides]
        same = len({own and own["verdict"] for own in both}) == 1
        answers.append({"question": question, "subject": subject, "same": same, "answers": both})
    return {
        "projects": [side.name for side in sides],
        "behind": [side.is_behind for side in sides],
        "data": {key: [side.data[key] for side in sides] for key in first.data},
        "settings": {key: both for key, both in settings.items() if both[0] != both[1]},
        "answers": answers,
    }
