"""The SQL files: one SELECT each in `queries/`, shared expressions in `macros/`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

FOLDER = Path(__file__).parent

_watchers: list[set[str]] = []


def query(name: str) -> str:
    for opened in _watchers:
        opened.add(name)
    return all_queries()[name]


@cache
def all_queries() -> dict[str, str]:
    folder = FOLDER / "queries"
    return {
        file.relative_to(folder).with_suffix("").as_posix(): file.read_text(encoding="utf-8")
        for file in sorted(folder.rglob("*.sql"))
    }


def queries_in(folder: str) -> list[str]:
    return sorted(name for name in all_queries() if name.rpartition("/")[0] == folder)


@contextmanager
def queries_opened() -> Iterator[set[str]]:
    """The names that `query` is asked for meanwhile, by any thread."""
    _watchers.append(set())
    try:
        yield _watchers[-1]
    finally:
        _watchers.pop()


def macros(name: str) -> str:
    return (FOLDER / "macros" / f"{name}.sql").read_text(encoding="utf-8")


def tables_read_by(name: str) -> tuple[str, ...]:
    """By DuckDB's own parser."""
    named: set[str] = set()
    own: set[str] = set()

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "BASE_TABLE":
            named.add(node["table_name"])
        own.update(cte["key"] for cte in node.get("cte_map", {}).get("map", ()))
        return node

    ((text,),) = _parser().execute("SELECT json_serialize_sql(?)", [query(name)]).fetchall()
    if (tree := json.loads(text, object_hook=note))["error"]:
        raise ValueError(f"{name}.sql is not one plain SELECT: {tree['error_message']}")
    return tuple(sorted(named - own))


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
