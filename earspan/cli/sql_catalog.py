"""What the SQL prompt knows of the warehouse: names to complete, and comments to show."""

import re

from rich.table import Table

from earspan.cli.terminal import out, printable
from earspan.errors import EarspanError, did_you_mean
from earspan.sql import files
from earspan.sql.glossary import MAIN_TABLES
from earspan.store.database import Connection, identifier, records

KEYWORDS = (
    "SELECT FROM WHERE GROUP ORDER HAVING LIMIT JOIN USING WITH DISTINCT BETWEEN DESC DESCRIBE "
    "SUMMARIZE QUALIFY FILTER"
)
WANTS_A_TABLE = re.compile(r"(\b(from|join|describe|summarize)|^[.\\]\w+)\s+$", re.IGNORECASE)


class Catalog:
    def __init__(self, db: Connection) -> None:
        self._objects = {
            row["name"]: row for row in records(db, files.query("store/described_objects"))
        }
        reserved = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category = 'reserved'"
        self._reserved = {word for (word,) in db.sql(reserved).fetchall()}

    def completions(self, before: str, word: str, after: str = "") -> list[str]:
        """For `word` in a query. Columns are those of the tables it names, if it names any."""
        if WANTS_A_TABLE.search(before):
            names = list(self._objects)
        else:
            named = set(re.findall(r"\w+", f"{before} {after}".lower())) & self._objects.keys()
            sources = [self._objects[name] for name in named or self._objects]
            if any(source["kind"] == "macro" for source in sources):  # they give tables' columns
                sources = list(self._objects.values())
            names = [part[0] for source in sources for part in source["parts"]]
            names += self._objects
        found = [self._spelled(name) for name in names if name.lower().startswith(word.lower())]
        if word and not WANTS_A_TABLE.search(before):
            keywords = (KEYWORDS.lower() if word.islower() else KEYWORDS).split()
            found += [keyword for keyword in keywords if keyword.startswith(word)]
        return sorted(set(found))

    def show_list(self, word: str = "", *, macros: bool = False) -> None:
        """Those whose name or comment holds the word."""
        rows = [
            [name, row["comment"].removeprefix("Simulated data. ").partition(". ")[0].rstrip(".")]
            for name, row in self._objects.items()
            if (row["kind"] == "macro") == macros
            and word.lower() in f"{name} {row['comment']}".lower()
        ]
        if not rows:
            raise EarspanError(f"No {'macro' if macros else 'table'} mentions {word}.")
        main = [row for name in MAIN_TABLES for row in rows if row[0] == name]
        others = [row for row in rows if row not in main]
        _show_rows([*main, *[["", ""]] * bool(main and others), *others])

    def describe(self, name: str) -> None:
        by_lower = {known.lower(): row for known, row in self._objects.items()}
        if not (row := by_lower.get(name.strip('"').lower())):
            hint = did_you_mean(name, self._objects, "Type .tables for a list.")
            raise EarspanError(f"There is no table or macro named {name}. {hint}")
        is_macro = row["kind"] == "macro"
        parameters = f"({', '.join(part[0] for part in row['parts'])})" if is_macro else ""
        out.print(printable(row["name"] + parameters), style="bold")
        out.print(printable(row["comment"]), soft_wrap=False)
        if not is_macro:
            out.print()
            _show_rows(row["parts"])

    def _spelled(self, name: str) -> str:
        is_plain = re.fullmatch(r"[A-Za-z_][\w.]*", name) and name.lower() not in self._reserved
        return name if is_plain else identifier(printable(name))


def _show_rows(rows: list[list[str]]) -> None:
    table = Table.grid(padding=(0, 2))
    for place in range(len(rows[0]), 0, -1):
        table.add_column(no_wrap=place > 1, overflow="fold", max_width=40 if place > 1 else None)
    for row in rows:
        table.add_row(*map(printable, row))
    out.print(table, soft_wrap=False)
