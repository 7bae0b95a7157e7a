"""Amazon reviews of 2014, 2018 and 2023: a review is one play, and categories are the tags."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import pyarrow as pa

from earspan.errors import EarspanError
from earspan.settings import Settings, Source
from earspan.sources.datasets import amazon_products
from earspan.sources.distinct import map_texts
from earspan.sources.names import name_key
from earspan.sources.reader import Batches, Part, batched, from_file, with_column
from earspan.sources.repeats import without_repeats
from earspan.sources.streams import head
from earspan.sources.tables.delimited import DelimitedFile
from earspan.sources.tables.headerless import HeaderlessFile, rejecting
from earspan.sources.tables.loose_records import holds_records, loose_records, text_at

# Without a header, only the ids tell the order of 2014 from that of 2018.
USER, ASIN = "A[0-9A-Z_]{5,}", "[0-9B-Z][0-9A-Z]{9}"
RATED = {"rating": r"\d([.,][\dEe+]+)?", "played_at": r"\d[\d.,Ee+ ]{7,}"}
SHAPES = ({"user_id": USER, "item_id": ASIN, **RATED}, {"item_id": ASIN, "user_id": USER, **RATED})
HEADER_2023 = {"userid", "parentasin", "rating", "timestamp"}
KEYS_2023 = {"user_id": "user_id", "item_id": "parent_asin", "played_at": "timestamp"}
EARLIER_KEYS = {"user_id": "reviewerID", "item_id": "asin", "played_at": "unixReviewTime"}
COLUMNS = tuple(KEYS_2023)
CATEGORY_LIST = re.compile(r"""["']categor(y|ies)["']\s*:\s*\[""")
# In 2018 and 2023 the id comes last, perhaps after more text than is looked at.
PRODUCT_KEYS = ("asin", "parent_asin", "also_buy", "main_category")
NOTES = {"identity": "An Amazon item is a product, and a review is one play whatever its stars."}


@dataclass(frozen=True)
class Reviews:
    batches: Callable[[], Batches]
    is_2023: bool = False
    is_plain_table: bool = False


def recognise(files: Sequence[Path], settings: Settings) -> list[Source]:
    found, plain_tables = [], []
    for file in files:
        start = head(file, settings.reading.encoding)
        reviews = _reviews(file, settings.reading.encoding, start)
        if reviews and reviews.is_plain_table:
            plain_tables.append(file)
        elif reviews or _is_metadata(start):
            found.append(file)
    # Ratings under someone's own header are ours only beside other Amazon files.
    return [Source(format="amazon", path=str(file)) for file in found and found + plain_tables]


def parts(files: Mapping[Path, Source], settings: Settings) -> list[Part]:
    reviews: dict[Path, Reviews] = {}
    metadata: dict[Path, str] = {}
    for file, source in files.items():
        encoding = settings.reading_for(source).encoding
        start = head(file, encoding)
        if opened := _reviews(file, encoding, start):
            reviews[file] = opened
        elif _is_metadata(start):
            metadata[file] = encoding
        else:
            raise EarspanError(
                f"{file} is not Amazon ratings, reviews or metadata. Download it again, or take "
                "it out of the sources."
            )
    releases = {opened.is_2023: file for file, opened in reviews.items()}
    if len(releases) > 1:
        raise EarspanError(
            f"{releases[True]} is of the 2023 release and {releases[False]} of an earlier one, "
            "which has the same reviews under other ids. Use one release in a project."
        )

    def spanning(paths: Mapping[Path, object]) -> Callable[..., Part]:
        first, *others = paths
        return partial(Part, file=first, source=files[first], needs=tuple(others))

    found = []
    if reviews:
        found.append(spanning(reviews)("events", batches=partial(_each_once, reviews), notes=NOTES))
    if metadata:
        part = spanning(metadata)
        notes: dict[str, str] = {}
        tags = partial(amazon_products.categories, metadata, notes)
        found.append(part("items", batches=partial(amazon_products.titles, metadata)))
        found.append(
            part(
                "item_tags", batches=tags, in_ledger=False, notes=notes, suggests=("tags.top=250",)
            )
        )
    return found


def _has_key(start: str, key: str) -> bool:
    return f'"{key}"' in start or f"'{key}'" in start


def _is_metadata(start: str) -> bool:
    return (
        holds_records(start)
        and any(_has_key(start, key) for key in PRODUCT_KEYS)
        and not _has_key(start, "user_id")
        and bool(CATEGORY_LIST.search(start))
    )


def _reviews(file: Path, encoding: str, start: str) -> Reviews | None:
    if holds_records(start):
        for keys, stars in ((KEYS_2023, "rating"), (EARLIER_KEYS, "overall")):
            if all(_has_key(start, key) for key in (keys["user_id"], keys["item_id"], stars)):
                return Reviews(partial(_json_reviews, file, encoding, keys), keys is KEYS_2023)
        return None
    if re.search("parent.?asin", start, re.IGNORECASE):
        headed = DelimitedFile.with_header(file, encoding, _is_header_2023)
        if _is_header_2023(headed.names):
            own = {name_key(name): name for name in headed.names}
            columns = {plain: own[name_key(key)] for plain, key in KEYS_2023.items()}
            return Reviews(partial(headed.batches, columns), is_2023=True)
    for shape in SHAPES:
        if table := HeaderlessFile.matching(file, encoding, start, shape):
            return Reviews(partial(_ratings, table), is_plain_table=table.has_added_header)
    return None


def _is_header_2023(names: Sequence[str]) -> bool:
    """The benchmark's files add a column of earlier items."""
    return HEADER_2023.issubset(map(name_key, names))


def _ratings(table: HeaderlessFile) -> Batches:
    """An id that lost its zeros, or a row in the other release's order, would pass unseen."""
    batches = table.batches({name: name for name in COLUMNS})
    return rejecting(batches, "item_id", ASIN, "bad_product_id")


def _json_reviews(file: Path, encoding: str, keys: Mapping[str, str]) -> Batches:
    rows = (
        {name: text_at(record, key) for name, key in keys.items()}
        | {"row_number": number, "problem": problem}
        for number, record, problem in loose_records(file, encoding)
    )
    return batched(rows, COLUMNS)


def _each_once(reviews: Mapping[Path, Reviews]) -> Batches:
    """Files repeat reviews, and a folder may hold the same ones as ratings and as JSON."""
    batches = (
        batch if opened.is_2023 else _with_days(batch)
        for file, opened in reviews.items()
        for batch in from_file(opened.batches(), file)
    )
    whole = " AND ".join(f"{name} <> ''" for name in COLUMNS)
    return without_repeats(batches, ", ".join(COLUMNS), whole, "repeated_review")


def _with_days(batch: pa.Table) -> pa.Table:
    """Before 2023 a time is a date, stored as midnight in UTC. It is that date in every zone."""

    def day(cell: str) -> str:
        is_day = re.fullmatch(r"\d{9,10}", cell) and int(cell) % 86_400 == 0
        return str(datetime.fromtimestamp(int(cell), UTC).date()) if is_day else cell

    return with_column(batch, "played_at", map_texts(batch["played_at"], day).cast(pa.string()))
