"""How the setting memory_limit is shared out."""

import ctypes
import os
import re
import sys
from contextlib import suppress
from typing import NamedTuple, Self

import duckdb
import pyarrow as pa

from earspan.project import Project
from earspan.store.database import Connection, literal

# What Python, the libraries and the process of Great Expectations take before any work.
BYTES_AT_REST = 1200e6
# Of the remainder. The rest is for the catalogue, the shards and the results per user.
DATABASE_SHARE, FEWEST_DATABASE_BYTES = 0.25, 200e6
BYTES_PER_DATABASE_THREAD, BYTES_PER_SHARD_THREAD = 125e6, 500e6
BYTES_OF_BLOCKS_KEPT = 100_000_000


def in_bytes(size: str) -> float:
    ((number, unit, binary),) = re.findall(r"([\d.]+) ?([mgt])(i?)", size.lower())
    return float(number) * (1024.0 if binary else 1000.0) ** (2 + "mgt".index(unit))


class Budget(NamedTuple):
    database_bytes: int
    database_threads: int
    shard_threads: int

    @classmethod
    def of(cls, memory_limit: str) -> Self:
        free = in_bytes(memory_limit) - BYTES_AT_REST
        database = max(DATABASE_SHARE * free, FEWEST_DATABASE_BYTES)
        shards = free - database
        affordable = database / BYTES_PER_DATABASE_THREAD, shards / BYTES_PER_SHARD_THREAD
        return cls(int(database), *(max(1, min(int(n), os.cpu_count() or 1)) for n in affordable))


def limit_memory(db: Connection, project: Project) -> None:
    budget = Budget.of(project.settings.memory_limit)
    db.execute(f"SET memory_limit = '{budget.database_bytes}B'")
    # By default DuckDB holds on to much of what it has freed, beyond its limit.
    db.execute("SET allocator_bulk_deallocation_flush_threshold = '64MB'")
    db.execute(f"SET threads = {budget.database_threads}")
    db.execute(f"SET temp_directory = {literal(str(project.scratch / 'spill'))}")


def reuse_freed_memory() -> None:
    """By default glibc hands each large array back to the system, and faults the next one in."""
    if sys.platform == "linux" and (tune := getattr(ctypes.CDLL(None), "mallopt", None)):
        trim_threshold, mmap_threshold = -1, -3
        tune(trim_threshold, 128 << 20)
        tune(mmap_threshold, 32 << 20)


def give_back_freed_memory(db: Connection, project: Project) -> None:
    """Between assets. Each library has its own allocator, and cannot use what another has freed."""
    # DuckDB keeps the blocks that it has read until a limit pushes them out.
    with suppress(duckdb.OutOfMemoryException):
        db.execute(f"SET memory_limit = '{BYTES_OF_BLOCKS_KEPT}B'")
    db.execute(f"SET memory_limit = '{Budget.of(project.settings.memory_limit).database_bytes}B'")
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
