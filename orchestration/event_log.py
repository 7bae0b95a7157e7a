"""Dagster's own SQLite files, written through connections that stay open.

Dagster makes a new engine for every statement, and with it compiles the statement, reads the schema
and flushes the file again. A run logs a dozen events per table, so that was a third of a small one.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import dagster as dg
import sqlalchemy
import yaml
from dagster._core.instance.ref import InstanceRef
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.sqlite import SQLITE_BUSY_TIMEOUT_SECONDS
from dagster._core.storage.sqlite_storage import DagsterSqliteStorage
from dagster._serdes import ConfigurableClassData

# The index and the latest runs; each run has a file of its own.
MOST_OPEN_FILES = 4
# Where the run history is, if not in DAGSTER_HOME.
HISTORY_VARIABLE = "EARSPAN_HISTORY"


def config_of(home: Path) -> dict[str, Any]:
    """Its dagster.yaml, with what must hold. Dagster misses the file in a path with brackets."""
    config = yaml.safe_load((home / "dagster.yaml").read_bytes()) or {}
    off = {key: {"enabled": False, **(config.get(key) or {})} for key in ("telemetry", "nux")}
    return {**config, **off, "instance_class": {"module": __name__, "class": "Instance"}}


class EventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(base_dir)
        # The schema changes only by `dagster instance migrate`, between runs.
        for question in ("has_table", "has_asset_key_col", "has_secondary_index"):
            setattr(self, question, cache(getattr(self, question)))

    def store_event(self, event: dg.EventLogEntry) -> None:
        super().store_event(event)
        # The UI follows a run by watching this file, and the event is only in its write-ahead log.
        os.utime(self.path_for_shard(event.run_id))

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock:
            self._engines[shard] = engine = self._engines.pop(shard, None) or self._open(shard)
            if len(self._engines) > MOST_OPEN_FILES:
                self._engines.pop(next(iter(self._engines))).dispose()
            with engine.begin() as connection:
                yield connection

    def _open(self, shard: str) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(
            self.conn_string_for_shard(shard), connect_args={"timeout": SQLITE_BUSY_TIMEOUT_SECONDS}
        )
        # With a write-ahead log, a power cut may then lose the last events but harms no file.
        sqlalchemy.event.listen(
            engine, "connect", lambda sqlite, _: sqlite.execute("PRAGMA synchronous = NORMAL")
        )
        if shard not in self._initialized_dbs:
            self._initdb(engine)
            self._initialized_dbs.add(shard)
        return engine

    def dispose(self) -> None:
        super().dispose()
        while self._engines:
            self._engines.popitem()[1].dispose()


class Storage(DagsterSqliteStorage):
    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData, config_value: Any) -> "Storage":
        storage = cls(config_value["base_dir"], inst_data)
        storage._event_log_storage = EventLog(storage._event_log_storage._base_dir)
        return storage


class Instance(dg.DagsterInstance):
    """Only the defaults differ, so a `storage` in dagster.yaml still takes their place."""

    @classmethod
    def at(cls, home: Path) -> dg.DagsterInstance:
        return dg.DagsterInstance.from_ref(
            InstanceRef.from_dir(str(home), overrides=config_of(home))
        )

    def optimize_for_webserver(self, *arguments: Any, **options: Any) -> None:
        """Dagster calls it in the web server's process, and offers no other way in."""
        from dagster_webserver.webserver import DagsterWebserver
        from starlette.middleware import Middleware

        from earspan.orchestration.guard import Guard

        own = DagsterWebserver.build_middleware
        DagsterWebserver.build_middleware = lambda self: [Middleware(Guard), *own(self)]  # type: ignore[method-assign]
        super().optimize_for_webserver(*arguments, **options)

    @classmethod
    def config_schema(cls) -> dict[str, Any]:
        return {}

    @staticmethod
    def config_defaults(base_dir: str) -> Mapping[str, ConfigurableClassData | None]:
        defaults = InstanceRef.config_defaults(os.environ.get(HISTORY_VARIABLE, base_dir))
        assert defaults["storage"]
        return {
            **defaults,
            "storage": ConfigurableClassData(__name__, "Storage", defaults["storage"].config_yaml),
            # Steps print nothing, and copying the output takes child processes that outlive a kill.
            "compute_logs": ConfigurableClassData(
                "dagster._core.storage.noop_compute_log_manager", "NoOpComputeLogManager", "{}"
            ),
        }
