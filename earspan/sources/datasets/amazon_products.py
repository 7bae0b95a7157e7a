"""Amazon's product metadata: titles, and categories as tags."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from earspan.sources.names import name_key
from earspan.sources.reader import Batches, batched
from earspan.sources.tables.loose_records import loose_records, text_at

# Poulain and Tarissan leave these out wherever in a path they stand.
MUSIC_ROOTS = {name_key("CDs & Vinyl"), name_key("Digital Music")}


def titles(files: Mapping[Path, str]) -> Batches:
    return batched(_products(files), ("file", "item_id", "title"))


def categories(files: Mapping[Path, str]) -> Batches:
    rows = (product | {"tag": tag} for product in _products(files) for tag in product["tags"])
    return batched(rows, ("file", "item_id", "tag"))


def _products(files: Mapping[Path, str]) -> Iterator[dict[str, Any]]:
    """Each line, with the categories that no earlier path, line or file gave its item."""
    known: dict[str, set[str]] = defaultdict(set)
    for file, encoding in files.items():
        name = str(file)
        for number, record, problem in loose_records(file, encoding):
            row = {"file": name, "row_number": number, "tags": ()}
            item = text_at(record, "parent_asin") or text_at(record, "asin")
            paths = _paths(record.get("categories") or record.get("category") or [])
            if problem or not item or paths is None:
                yield row | {"problem": problem or ("bad_categories" if item else "missing_item")}
                continue
            is_repeat = item in known
            below_roots = dict(_keyed(category) for path in paths for category in path[1:])
            new = sorted(below_roots.keys() - known[item] - MUSIC_ROOTS - {""})
            known[item].update(new)
            yield row | {
                "problem": "repeated_item" if is_repeat and not new else None,
                "item_id": item,
                "title": html.unescape(text_at(record, "title") or ""),
                "tags": [below_roots[key] for key in new],
            }


def _paths(listed: object) -> list[list[str]] | None:
    """2014 lists several paths; later releases give one."""
    if not isinstance(listed, list):
        return None
    paths = listed if all(isinstance(path, list) for path in listed) else [listed]
    return paths if all(isinstance(name, str) for path in paths for name in path) else None


@lru_cache(maxsize=1 << 16)
def _keyed(category: str) -> tuple[str, str]:
    """The pages were scraped: R&amp;B is R&B, and a stray </span> is no category."""
    name = html.unescape(re.sub("<[^<>]*>", "", category))
    return name_key(name), name
