"""Amazon's product metadata: titles, and categories as tags."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from earspan.sources.names import name_key, some_of
from earspan.sources.reader import Batches, batched
from earspan.sources.tables.loose_records import loose_records, text_at

# Poulain and Tarissan leave these out wherever in a path they stand.
MUSIC_ROOTS = {name_key("CDs & Vinyl"), name_key("Digital Music")}


# Parts of the shop, which stand in a path as if they were a kind of music.
SHOP_SECTION = re.compile(
    r"\b(deals?|sale|bargains?|stores?|outlet|amazon|autorip|prime|exclusives?|featured|promotions?"
    r"|gifts?|pre-?orders?|new releases|best ?sellers|best (music |albums )?of \d{4})\b|[$£€%]",
    re.IGNORECASE,
)
SECTIONS_NAMED = 20


def titles(files: Mapping[Path, str]) -> Batches:
    return batched(_products(files), ("file", "item_id", "title"))


def categories(files: Mapping[Path, str], notes: dict[str, str]) -> Batches:
    """Once they are read, `notes` names the shop sections that were left out."""
    sections: Counter[str] = Counter()

    def rows() -> Iterator[dict[str, Any]]:
        for product in _products(files):
            shop = [tag for tag in product["tags"] if SHOP_SECTION.search(tag)]
            sections.update(shop)
            yield from (product | {"tag": tag} for tag in product["tags"] if tag not in shop)

    yield from batched(rows(), ("file", "item_id", "tag"))
    if sections:
        names = some_of([name for name, _ in sections.most_common()], SECTIONS_NAMED, "; ")
        notes["shop_sections"] = f"Sections of Amazon's shop are not taken as tags: {names}."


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
