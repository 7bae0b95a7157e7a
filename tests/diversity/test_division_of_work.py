"""Neither the number of threads nor the size of shards changes a result."""

import shutil

import pandas as pd

from earspan.assets.registry import GROUPS
from earspan.store.memory import Budget
from tests.support import build, contents, frame, opened

ASSETS = [asset for group in ("diversity", "channels", "stability") for asset in GROUPS[group]]
TABLES = [name for asset in ASSETS for name in asset.names]


def build_again(folder):
    shutil.rmtree(folder / ".earspan/derived")
    with opened(folder) as context:
        context.db.execute("UPDATE table_status SET digest = '' WHERE table_name IN ?", [TABLES])
    assert len(build(folder, only=[asset.name for asset in ASSETS])) == len(ASSETS)


def test_threads_change_no_bit(built_service, service, monkeypatch):
    budget = Budget(10**9, database_threads=7, shard_threads=1)
    monkeypatch.setattr(Budget, "of", lambda _: budget)
    build_again(service)
    assert contents(service) == contents(built_service)


def test_shards_change_no_result(built_service, service, monkeypatch):
    monkeypatch.setattr("earspan.store.listening.EVENTS_PER_SHARD", 3000)
    build_again(service)
    for table in TABLES:
        whole, sharded = (frame(f, f"FROM {table} ORDER BY ALL") for f in (built_service, service))
        pd.testing.assert_frame_equal(whole, sharded, rtol=1e-12, obj=table)
