"""Putting right what tools do to a table: folders for columns, split times, tags in lists."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.sources.names import name_key
from earspan.sources.reader import Batches, grouped
from earspan.sources.tables.texts import may_hold

# Some real tags hold a comma, but far fewer than this share.
MOST_TAGS_LIKE_LISTS = 0.2


def partition_cells(file: Path) -> dict[str, str | None]:
    """The columns that Spark and pandas leave out of a file and write as `date=2024-01-31/`."""
    folders = takewhile(lambda folder: re.match(r"\w+=", folder.name), file.parents)
    cells = dict(unquote(folder.name).split("=", 1) for folder in folders)
    return {key: None if v == "__HIVE_DEFAULT_PARTITION__" else v for key, v in cells.items()}


def with_constants(batches: Batches, cells: Mapping[str, str | None]) -> Batches:
    for batch in batches:
        for name, cell in cells.items():
            batch = batch.append_column(name, pa.repeat(pa.scalar(cell, pa.string()), len(batch)))
        yield batch


def clock_column(names: Sequence[str], day_column: object) -> dict[str, str]:
    """For `with_clock`: a column that may hold the time of day for `day_column`."""
    clocks = [name for name in names if name_key(name) == "time" and name != day_column]
    return {"clock": clocks[0]} if clocks and day_column else {}


def with_clock(batches: Batches) -> Batches:
    """Some scripts write the day and the time of day in two columns."""
    for batch in batches:
        if "clock" in batch.column_names:
            written = batch["played_at"].cast(pa.string())
            # A spreadsheet or pandas gives a bare day the time of midnight.
            day = pc.replace_substring_regex(written, r"[T ]00:00:00(\.0+)?$", "")
            is_split = pc.and_(
                pc.match_substring_regex(day, r"^[^:]*\d[-/. ][^:]*$"),
                pc.match_substring_regex(batch["clock"], r"^\d\d?:\d\d"),
            ).fill_null(False)
            joined = pc.binary_join_element_wise(day, batch["clock"], " ")
            joined = pc.if_else(is_split, joined, written)
            batch = batch.drop_columns(["played_at", "clock"]).append_column("played_at", joined)
        yield batch


def one_row_per_tag(batches: Batches, separator: str) -> Batches:
    """Also takes off the brackets and quotes of a list written as `['rock', 'pop']`."""
    for batch in batches:
        tags = pc.split_pattern(batch["tag"].combine_chunks().fill_null(""), separator)
        rows = batch.drop_columns("tag").take(pc.list_parent_indices(tags))
        yield rows.append_column("tag", pc.utf8_trim(tags.flatten(), "[]'\" "))


def refusing_tag_lists(batches: Batches, file: Path) -> Batches:
    """`rock|pop` read as one tag would make up a style, and every listener would look narrow."""
    for batch in grouped(batches):
        lists = batch.slice(0, 0)
        if may_hold(batch["tag"], *"|;,"):
            lists = batch.filter(pc.match_substring_regex(batch["tag"], r"[|;,]"))
        if len(lists) > MOST_TAGS_LIKE_LISTS * len(batch):
            raise EarspanError(
                f"{file}, row {lists['row_number'][0]}: the tag looks like a list. Set "
                "reading.tag_separator to the character between tags, or to none if it is one tag."
            )
        yield batch
