"""Generated inputs. They have the size and skew of real data, and say nothing about listeners."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

TAGS, EVENTS, MONTHS = 1000, 20_000_000, 36
LINKS_PER_USER, TAGS_PER_PLAYED_ITEM = 35.9, 23
STYLES, DIMENSIONS, ITEMS_PER_ARTIST = 50, 40, 10
USERS_AT_A_TIME = 50_000
CONTEXTS = ("library", "search", "own_playlist", "radio", "autoplay", "editorial_playlist")
STREAMS_PER_SESSION, FAVOURITES, REPEATS = 10, 60, 0.4
# Every so many-th song is released during the log, in one of so many months.
NEW_RELEASE, RELEASE_MONTHS = 5, 37


@dataclass(frozen=True)
class Shape:
    users: int
    items: int

    def scaled(self, scale: float) -> "Shape":
        return Shape(max(100, round(self.users * scale)), max(1000, round(self.items * scale)))


# The graph of Poulain and Tarissan, and a log of three years.
GRAPH, LOG = Shape(1_019_190, 234_379), Shape(50_000, 85_000)


def _popular(rng: np.random.Generator, among: int, count: int) -> np.ndarray:
    """Ranks with a long tail: the first 1% get a fifth of the draws."""
    return (among * rng.random(count) ** 3).astype(np.int64)


def _liked(rng: np.random.Generator, among: int, style: np.ndarray) -> np.ndarray:
    """Popular ranks, half of them moved into the given style. A rank's style is its remainder."""
    rank = _popular(rng, among - STYLES, len(style))
    return np.where(rng.random(len(style)) < 0.5, rank - rank % STYLES + style, rank)


def _distinct(rows: np.ndarray, columns: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    pairs = np.sort(rows * width + columns)
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width)


def links(items: int, first_user: int, users: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """User, item and plays, with no pair twice."""
    rng = np.random.default_rng([1, first_user])
    # 1.04 makes up for the pairs that are drawn twice.
    degrees = rng.lognormal(np.log(1.04 * LINKS_PER_USER) - 0.5, 1, users).round().clip(1, 4400)
    user = np.repeat(np.arange(first_user, first_user + users), degrees.astype(np.int64))
    user, item = _distinct(user, _liked(rng, items, user % STYLES), items)
    return user, item, rng.zipf(2.1, len(user)).clip(1, 2000)


def edges(items: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Item, tag and strength. Popular items have more tags."""
    rng = np.random.default_rng(2)
    mean = 1.85 * TAGS_PER_PLAYED_ITEM * (1 - 0.75 * np.cbrt(np.arange(items) / items))
    item = np.repeat(np.arange(items), 1 + rng.poisson(1.17 * mean))
    item, tag = _distinct(item, _liked(rng, TAGS, item % STYLES), TAGS)
    return item, tag, rng.integers(1, 101, len(item))


def _ids(kind: str, numbers: range, length: int) -> pa.Array:
    return pa.array(hashlib.sha1(f"{kind}{n}".encode()).hexdigest()[:length] for n in numbers)


def _writer(file: Path, schema: pa.Schema) -> arrow_csv.CSVWriter:
    return arrow_csv.CSVWriter(file, schema, write_options=_UNQUOTED)


_UNQUOTED = arrow_csv.WriteOptions(quoting_style="none", quoting_header="none")


def _write_tags(folder: Path, items: int) -> pa.Array:
    folder.mkdir(parents=True)
    item_ids = _ids("item", range(items), 18)
    item, tag, strength = edges(items)
    names = pa.array(f"tag {number}" for number in range(TAGS))
    tags = {"item_id": item_ids.take(item), "tag": names.take(tag), "strength": strength}
    arrow_csv.write_csv(pa.table(tags), folder / "item_tags.csv", _UNQUOTED)
    return item_ids


def write_vectors(folder: Path, items: int) -> None:
    rng, item_ids = np.random.default_rng(3), _ids("item", range(items), 18)
    centres = rng.normal(size=(STYLES, DIMENSIONS))[np.arange(len(item_ids)) % STYLES]
    values = (centres + rng.normal(size=centres.shape)).round(4)
    vectors = {"item_id": item_ids} | {f"v{axis}": column for axis, column in enumerate(values.T)}
    arrow_csv.write_csv(pa.table(vectors), folder / "item_vectors.csv", _UNQUOTED)


def write_play_counts(folder: Path, shape: Shape) -> None:
    """Undated events with tags and vectors."""
    item_ids = _write_tags(folder, shape.items)
    write_vectors(folder, shape.items)
    schema = pa.schema({"user_id": pa.string(), "item_id": pa.string(), "plays": pa.int64()})
    with _writer(folder / "events.csv", schema) as writer:
        for first in range(0, shape.users, USERS_AT_A_TIME):
            users = range(first, min(shape.users, first + USERS_AT_A_TIME))
            user, item, plays = links(shape.items, first, len(users))
            columns = [_ids("user", users, 40).take(user - first), item_ids.take(item), plays]
            writer.write_table(pa.table(columns, schema=schema))


class Log:
    """Dated streams in sessions, with contexts, repeats, artists and new releases."""

    def __init__(self, folder: Path, shape: Shape, events_per_month: int) -> None:
        self._shape, self._events = shape, events_per_month
        self._item_ids = _write_tags(folder, shape.items)
        self._user_ids = _ids("user", range(shape.users), 40)
        rng = np.random.default_rng(4)
        activity = rng.lognormal(0, 1, shape.users)
        self._activity = activity / activity.sum()
        styles = np.arange(shape.users).repeat(FAVOURITES) % STYLES
        self._favourites = _liked(rng, shape.items, styles).reshape(shape.users, FAVOURITES)
        is_new = rng.integers(NEW_RELEASE, size=shape.items) == 0
        self._released = np.where(is_new, rng.integers(RELEASE_MONTHS, size=shape.items), 0)
        artists = [f"artist {item // ITEMS_PER_ARTIST}" for item in range(shape.items)]
        items = pa.table({"item_id": self._item_ids, "artist": artists})
        arrow_csv.write_csv(items, folder / "items.csv", _UNQUOTED)

    def write_month(
        self, folder: Path, number: int, first_day: int = 1, last_day: int = 31
    ) -> None:
        """A file of these days of the month."""
        rng = np.random.default_rng([5, number])
        month = np.datetime64("2021-01") + number
        start, end = (np.datetime64(m, "s").astype(np.int64) for m in (month, month + 1))
        sessions = max(1, self._events // STREAMS_PER_SESSION)
        session = np.sort(rng.integers(sessions, size=self._events))
        place = np.arange(self._events) - np.searchsorted(session, session)
        time = np.minimum(rng.integers(start, end, sessions)[session] + 200 * place, end - 1)
        user = rng.choice(self._shape.users, sessions, p=self._activity)[session]
        item = np.where(
            rng.random(self._events) < REPEATS,
            self._favourites[user, _popular(rng, FAVOURITES, self._events)],
            _liked(rng, self._shape.items, user % STYLES),
        )
        while (early := self._released[item] > number).any():
            item[early] = _liked(rng, self._shape.items, user[early] % STYLES)
        events = {
            "user_id": self._user_ids.take(user),
            "item_id": self._item_ids.take(item),
            "played_at": time.astype("M8[s]"),
            "ms_played": rng.integers(1000, 200_000, self._events),
            "context": pa.array(CONTEXTS).take(rng.integers(len(CONTEXTS), size=sessions)[session]),
        }
        order = np.argsort(time, kind="stable")
        day = (time[order] - start) // 86_400 + 1
        rows = pa.table(events).take(order[(day >= first_day) & (day <= last_day)])
        arrow_csv.write_csv(rows, folder / f"events_{month}-{first_day:02}.csv", _UNQUOTED)


def write_log(folder: Path, shape: Shape, events_per_month: int, months: int = MONTHS) -> None:
    """`input` ends on the 20th of its last month. `later` has the days that follow, in order."""
    log, last = Log(folder / "input", shape, events_per_month), months - 1
    for month in range(last):
        log.write_month(folder / "input", month)
    log.write_month(folder / "input", last, 1, 20)
    (folder / "later").mkdir()
    for days in ((last, 21, 21), (last, 22, 31), (last + 1, 1, 1)):
        log.write_month(folder / "later", *days)


def write_twelve_rows(folder: Path) -> None:
    folder.mkdir(parents=True)
    rows = (f"u{n % 3},s{n % 5},2024-{1 + n // 4:02}-{10 + n} 10:00\n" for n in range(12))
    (folder / "events.csv").write_text("user_id,item_id,played_at\n" + "".join(rows))
