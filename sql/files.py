"""The SQL files: one SELECT each in a subject's folder, and shared expressions in `macros/`."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import duckdb

FOLDER = Path(__file__).parent


def query(name: str, /, **tables: str) -> str:
    """`tables` are its arguments: a query for each name that it reads and that is no table."""
    return given(_text(name), **tables)


def given(query: str, /, **tables: str) -> str:
    named = ", ".join(f"{name} AS NOT MATERIALIZED ({rows})" for name, rows in tables.items())
    return f"WITH {named} FROM (\n{query}\n)" if tables else query


def queries_in(folder: str) -> list[str]:
    return sorted(f"{folder}/{file.stem}" for file in (FOLDER / folder).glob("*.sql"))


def macros(name: str) -> str:
    return _text(f"macros/{name}")


@cache
def tables_read_by(name: str) -> tuple[str, ...]:
    """By DuckDB's own parser. The tables in which events are stored count as `interactions`."""
    named: set[str] = set()
    own: set[str] = set()

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "BASE_TABLE":
            named.add("interactions" if node["schema_name"] else node["table_name"])
        own.update(cte["key"] for cte in node.get("cte_map", {}).get("map", ()))
        return node

    ((text,),) = _parser().execute("SELECT json_serialize_sql(?)", [query(name)]).fetchall()
    if (tree := json.loads(text, object_hook=note))["error"]:
        raise ValueError(f"{name}.sql is not one plain SELECT: {tree['error_message']}")
    return tuple(sorted(named - own))


@cache
def _text(name: str) -> str:
    return (FOLDER / f"{name}.sql").read_text(encoding="utf-8")


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
