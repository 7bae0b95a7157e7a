"""Backfills, re-runs, late files and deletions in random order end with a fresh build's tables."""

import os
import random
import shutil
from collections import Counter
from datetime import date, timedelta

import pandas as pd
import pytest

from earspan import EarspanError
from earspan.assets.registry import ASSETS
from earspan.scaffold import init_project
from earspan.sources.simulation.files import write_simulation
from earspan.sources.simulation.service import Service
from earspan.store.database import attach, new_session
from earspan.store.spans import EVERYTHING, Span
from tests.support import QUICK_TRAINING, build, contents, rows, value

THE_FIT = (
    "fit",
    "fit_items",
    "fit_sample",
    "item_embeddings",
    "embedding_space",
    "space_agreement",
)
BY_DAY = "SELECT played_on, count(*) FROM interactions GROUP BY ALL"
NAMES = [asset.name for asset in ASSETS if not asset.optional]
FILES, MOVES = 12, 14
HISTORIES = int(os.environ.get("EARSPAN_HISTORIES", "1"))


class History:
    """A project, and beside it a model of how many events each day should have loaded."""

    def __init__(self, folder, seed):
        self.folder, self.draw = folder, random.Random(seed)
        write_simulation(
            folder / "input", Service(users=20, years=2, playlists=200, songs_per_style=8)
        )
        events = pd.read_csv(folder / "input/events.csv").sort_values(
            "played_at", ignore_index=True
        )
        (folder / "input/events.csv").unlink()
        # Each file has a stretch of time, and a tenth of the events come late, in any file.
        numbers = [
            self.draw.randrange(FILES) if self.draw.random() < 0.1 else row * FILES // len(events)
            for row in events.index
        ]
        self.waiting, self.present, self.loaded = (
            dict([*events.groupby(pd.Series(numbers))]),
            {},
            {},
        )
        for _ in range(FILES // 2):
            self.add_a_file()
        init_project(
            folder, [str(folder / "input")], [QUICK_TRAINING, "refresh.missing_files=drop"]
        )
        self.run(EVERYTHING)

    def add_a_file(self):
        if self.waiting:
            number = self.draw.choice(sorted(self.waiting))
            self._write(number, self.waiting.pop(number))

    def correct_a_file(self):
        number = self.draw.choice(sorted(self.present))
        self._write(number, self.present[number].sample(frac=0.8, random_state=number))

    def delete_a_file(self):
        if len(self.present) > 2:
            number = self.draw.choice(sorted(self.present))
            self.waiting[number] = self.present.pop(number)
            (self.folder / f"input/events-{number}.csv").unlink()

    def backfill(self):
        days = (date(self.draw.choice((2023, 2024)), self.draw.randint(1, 12), 1) for _ in "ab")
        first, last = sorted(days)
        self.run(Span(first, last + timedelta(1)))

    def rerun(self):
        self.run(EVERYTHING, refit=self.draw.random() < 0.3)

    def launch_one_asset(self):
        try:
            build(self.folder, only=[self.draw.choice([n for n in NAMES if n != "interactions"])])
        except EarspanError:  # what it needs is missing, behind or of another space
            self.check()

    def run(self, window, refit=False):
        """Up to a few tables at random, so that the others are left at all ages."""
        wanted = self.draw.sample(NAMES, 2)
        build(self.folder, window=window, refit=refit, up_to=["user_month_diversity", *wanted])

        in_files = Counter(
            date.fromisoformat(time[:10]) for f in self.present.values() for time in f["played_at"]
        )
        self.loaded = {day: count for day, count in self.loaded.items() if not window.holds(day)}
        self.loaded |= {day: count for day, count in in_files.items() if window.holds(day)}

    def check(self):
        assert dict(rows(self.folder, BY_DAY)) == self.loaded
        spaces = "SELECT count(DISTINCT embedding_space) FROM table_status WHERE is_current"
        assert value(self.folder, spaces) <= 1

    def _write(self, number, events):
        self.present[number] = events
        events.to_csv(self.folder / f"input/events-{number}.csv", index=False)


def fresh_build(folder, name, keep=()):
    """From the files alone, and the tables to keep."""
    results = shutil.ignore_patterns(".earspan", "*.duckdb", "report")
    copy = shutil.copytree(folder, folder.with_name(name), ignore=results)
    (copy / ".earspan").mkdir()
    with new_session() as db:
        attach(db, copy / ".earspan/working.duckdb", "working")
        attach(db, folder / "warehouse.duckdb", "old", read_only=True)
        db.execute("USE working")
        for table in keep:
            db.execute(f"CREATE TABLE {table} AS FROM old.{table}")
        for table in ("table_status", "check_results"):
            kept = f"FROM old.{table} WHERE list_contains(?::TEXT[], table_name)"
            db.execute(f"CREATE TABLE {table} AS {kept}", [list(keep)])
    build(copy)
    return contents(copy)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(HISTORIES))
def test_any_order_gives_the_tables_of_a_fresh_build(tmp_path, seed):
    history = History(tmp_path / "project", seed)
    moves = [history.add_a_file, history.correct_a_file, history.delete_a_file]
    moves += [history.backfill, history.backfill, history.rerun, history.launch_one_asset]
    for move in history.draw.sample(moves * (MOVES // len(moves)), MOVES):
        move()
        history.check()
    build(history.folder)
    history.correct_a_file()  # too little to renew the fit

    build(history.folder)
    given_the_fit = contents(history.folder)
    assert given_the_fit == fresh_build(history.folder, "same-fit", keep=THE_FIT)
    build(history.folder, refit=True)
    assert contents(history.folder) == fresh_build(history.folder, "fresh") != given_the_fit
