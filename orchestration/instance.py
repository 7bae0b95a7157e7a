"""Each project's own Dagster home, shared by `run` and `ui`."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import dagster as dg

from earspan.errors import EarspanError
from earspan.files import replacing
from earspan.fingerprint import fingerprint
from earspan.orchestration.event_log import Instance
from earspan.orchestration.failures import explained
from earspan.project import Project

UI_LOG = "ui.log"


def dagster_home(project: Project) -> Path:
    return prepared_home(project.state / "dagster")


def note_other_home(project: Project, home: Path) -> None:
    """So that an erasure finds every history that has runs of the project."""
    (dagster_home(project) / f"other-home-{fingerprint(home)}").write_bytes(os.fsencode(home))


def all_homes(project: Project) -> list[Path]:
    own = dagster_home(project)
    others = (Path(os.fsdecode(note.read_bytes())) for note in own.glob("other-home-*"))
    return [own, *(home for home in others if home.is_dir())]


def prepared_home(home: Path) -> Path:
    home.mkdir(parents=True, exist_ok=True)
    if not (home / "dagster.yaml").exists():
        # In one step: cut short by a kill or a full disk, it would leave telemetry on.
        with replacing(home / "dagster.yaml") as unfinished:
            shutil.copyfile(Path(__file__).with_name("dagster.yaml"), unfinished)
    return home


def open_instance(project: Project) -> dg.DagsterInstance:
    """Call it under the project's lock: two processes cannot set up one instance at a time."""
    return instance_at(dagster_home(project))


def instance_at(home: Path) -> dg.DagsterInstance:
    try:
        return Instance.at(home)
    except Exception as cause:  # Dagster, YAML and each database driver have errors of their own
        raise explained(cause) or EarspanError(
            f"The run history cannot be opened. Check {home / 'dagster.yaml'} and any database "
            "that it names. PostgreSQL needs `pip install 'earspan[postgres]'`.",
            private=str(cause.__cause__ or cause),
        ) from None


def wipe_traces(home: Path) -> None:
    """Of deleted runs: their rows stay in a SQLite file until it is rewritten."""
    (home / UI_LOG).write_bytes(b"")
    for file in home.rglob("*.db"):
        with closing(sqlite3.connect(file, timeout=60)) as db:
            db.execute("VACUUM")
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
