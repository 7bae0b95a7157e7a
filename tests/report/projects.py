"""Invented inputs for the report's tests."""

import json
import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from earspan.scaffold import init_project
from earspan.sources.simulation.files import write_simulation
from earspan.sources.simulation.service import Service
from tests.ingest.export_fixtures import save, stream
from tests.support import QUICK_TRAINING, SMALL_SERVICE, project_from, rows

FLOOR = 7
HOSTILE = (
    "</script><script>window.broken_into=1</script>",
    "<img src=//outside.invalid/x onerror=window.broken_into=1>",
    "<!--<script>",
    "'\"]);{{7*7}}{0}\\",
    "constructor",
    "__proto__",
)


def one_person(folder):
    """Five and a half years of a Spotify export. In 2021, half of all plays go to one artist."""
    random = np.random.default_rng(0)
    names = [*HOSTILE, *(f"Band {number}" for number in range(200))]
    streams = []
    for day in range(0, 2000, 3):
        start = datetime(2019, 1, 1, 9, tzinfo=UTC) + timedelta(days=day)
        for place in range(16):
            rank = int(random.exponential(8 + day / 60)) % len(names)
            fixated = start.year == 2021 and random.random() < 0.5
            artist = "Marl" if fixated else names[rank]
            end = f"{start + timedelta(minutes=4 * place):%Y-%m-%dT%H:%M:%SZ}"
            streams.append(stream("", f"Song {random.geometric(0.25)}", artist=artist, ts=end))
    file = save(folder / "input/Streaming_History_Audio_2019-2024.json", streams)
    tags = pd.DataFrame({"item_id": [f"band {n} | song 1" for n in range(6)], "tag": HOSTILE})
    tags.to_csv(file.with_name("item_tags.csv"), index=False)
    return init_project(folder, [str(file.parent)], [QUICK_TRAINING]).project.root


def hostile_service(folder, *settings):
    """Its tags, titles, contexts, arms, rankers and files have hostile names."""
    service = Service(
        **SMALL_SERVICE | {"users": 90, "experiment": True, "sessions_per_year": 20},
        attributes=True,
    )
    write_simulation(folder / "input", service)
    for file, column in (
        *(("item_tags", "tag"), ("items", "title"), ("events", "context")),
        *(("assignments", "arm"), ("assignments", "experiment")),
    ):
        path = folder / f"input/{file}.csv"
        table = pd.read_csv(path, dtype=str)
        commonest = table[column].value_counts(sort=file != "items").index
        names = commonest.drop(["library", "search", "radio"], errors="ignore")
        table[column] = table[column].replace(dict(zip(names, HOSTILE, strict=False)))
        table.to_csv(path, index=False)
    (folder / "input/events.csv").rename(folder / "input/events <b onclick=x>user00007.csv")
    floor = f"comparisons.min_group_size={FLOOR}"
    lists = [
        (ranker, f"user{user:05}", rank, f"song{style + rank:05}")
        for ranker, style in zip(HOSTILE, range(0, 60, 10), strict=True)
        for user in range(30)
        for rank in range(1, 6)
    ]
    columns = ["ranker", "user_id", "rank", "item_id"]
    pd.DataFrame(lists, columns=columns).to_csv(folder / "input/recommendations.csv", index=False)
    excluded = 'exclude.users=["user99999"]'
    return project_from(folder, QUICK_TRAINING, floor, excluded, *settings)


def page_file(folder):
    return folder / "report/index.html"


def page_without_vega(folder):
    return re.sub(r"<script>.*?</script>", "", page_file(folder).read_text(), flags=re.DOTALL)


def specs(folder):
    found = rows(folder, "SELECT name, spec FROM report WHERE spec IS NOT NULL ORDER BY position")
    return {name: json.loads(spec) for name, spec in found}
