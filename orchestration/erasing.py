"""The part of an erasure that needs the id itself. The rest is in `store/erasure.py`."""

import re
import secrets
import shutil
import unicodedata
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
import pyarrow.compute as pc
import pyarrow.parquet as pq
import tomlkit

from earspan.assets.registry import OPTIONAL_TABLES
from earspan.errors import EarspanError
from earspan.orchestration.instance import all_homes, instance_at, wipe_traces
from earspan.project import SETTINGS_FILE, Progress, Project
from earspan.settings import FORMAT_VERSION
from earspan.settings.erased import Erased
from earspan.sources.archives import unpacking
from earspan.sources.arrivals import file_versions, wait_until_written
from earspan.sources.discovery import parts_of
from earspan.sources.exports.service import SERVICES
from earspan.sources.folders import as_files_are_now
from earspan.sources.staging import Staging
from earspan.store.database import identifier
from earspan.store.erasure import finish_erasure, tables_with_users
from earspan.store.format_version import refuse_newer
from earspan.warehouse import connect


@dataclass(frozen=True)
class Erasure:
    had_rankers: bool
    # Where the user has written the id, and only they can take it out.
    mentions: list[str]


def erase_users(
    project: Project, user_ids: Sequence[str], progress: Progress, *, unseen: bool = False
) -> Erasure:
    """It leaves the tables to be rebuilt."""
    ids = {unicodedata.normalize("NFC", user_id.strip()) for user_id in user_ids}
    if not all(ids):
        raise EarspanError("--user is empty. Give the listener's user_id.")
    word = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, ids))})(?![^\W_])")
    with project.locked(progress):
        project = Project.open(project.root)  # another erasure may have gone first
        refuse_newer(project)
        published = _published_tables(project)
        if not unseen:
            _require_known(project, ids, published, progress)
        _require_lasting_names(project, ids)
        progress("erasing")
        for home in all_homes(project):
            _forget_failures(home, word)
        _remember(project, ids)
        finish_erasure(Project.open(project.root))
    return Erasure(published >= set(OPTIONAL_TABLES), _mentions(project, word))


def _published_tables(project: Project) -> set[str]:
    if not project.warehouse.exists():
        return set()
    with connect(project.root) as db:
        return {name for (name,) in db.sql("SELECT table_name FROM table_status").fetchall()}


def _require_known(
    project: Project, ids: set[str], published: set[str], progress: Progress
) -> None:
    unknown = {user_id for user_id in ids if not project.settings.erased.holds(user_id)}
    if published:
        with connect(project.root) as db:
            for table in tables_with_users(db, published):
                query = f"SELECT DISTINCT user_id FROM {identifier(table)} WHERE user_id IN ?"
                found = db.execute(query, [[*unknown]]).fetchall() if unknown else []
                unknown -= {user_id for (user_id,) in found}
    staging = Staging(project, progress)
    unknown -= _staged(staging, unknown)
    if unknown:
        wait_until_written(project, progress)
        staging.parts(["events"])
        unknown -= _staged(staging, unknown)
    if unknown:
        raise EarspanError(
            "Nothing was erased, because no input or table has this user. Ids are matched "
            "exactly, so check the spelling, or add --unseen to keep them out in advance.",
            private=", ".join(sorted(unknown)),
        )


def _staged(staging: Staging, ids: set[str]) -> set[str]:
    """Dropped and excluded rows count too."""
    caches = staging.folder.glob("*.parquet") if ids else ()
    theirs = (
        pq.read_table(cache, columns=["user_id"], filters=pc.field("user_id").isin([*ids]))
        for cache in caches
        if "user_id" in pq.read_schema(cache).names
    )
    return {user_id for rows in theirs for user_id in rows["user_id"].unique().to_pylist()}


def _require_lasting_names(project: Project, ids: set[str]) -> None:
    """An export without a `user` is numbered anew on each run, and would slip past its hash."""
    if not any(re.fullmatch(r"listener\d+", user_id) for user_id in ids):
        return
    settings = as_files_are_now(project).settings
    exports = [source for source in settings.sources if source.format in SERVICES]
    with unpacking(project.scratch) as unpacker:
        for part in parts_of(exports, settings, project.root, unpacker):
            if (name := part.columns.get("user_id")) in ids:
                raise EarspanError(
                    f"Nothing was erased: {name} is only the number that an export has today. "
                    f'Give it a source with user = "{name}" in {SETTINGS_FILE}, and erase again.',
                    private=f"The export is {part.source.path}.",
                )


def _forget_failures(home: Path, word: re.Pattern[str]) -> None:
    """Earspan logs no id, but a library's unforeseen error may have quoted one."""
    with instance_at(home) as instance:
        for run in instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE])):
            if any(word.search(message) for message in _errors(instance, run)):
                instance.delete_run(run.run_id)
                shutil.rmtree(home / "storage" / run.run_id, ignore_errors=True)
    wipe_traces(home)


def _errors(instance: dg.DagsterInstance, run: dg.DagsterRun) -> list[str]:
    events = (entry.dagster_event for entry in instance.all_logs(run.run_id))
    errors = [getattr(event.event_specific_data, "error", None) for event in events if event]
    messages = []
    while errors:
        if error := errors.pop():
            messages.append(error.message)
            errors += [error.cause, error.context]
    return messages


def _remember(project: Project, ids: Collection[str]) -> None:
    """In one write, the hashes come and the ids go."""
    settings = project.settings
    erased = Erased(salt=settings.erased.salt or secrets.token_hex(16))
    hashes = {*settings.erased.users, *map(erased.hash_of, ids)}
    with project.editing_settings("erased.salt", "erased.users") as document:
        for written, source in zip(document.get("sources", ()), settings.sources, strict=True):
            if source.user and (name := unicodedata.normalize("NFC", source.user.strip())) in ids:
                # The source stays, so that a later export of the same person is known as theirs.
                written["user"] = stand_in = f"erased-{erased.hash_of(name)[:16]}"
                hashes.add(erased.hash_of(stand_in))
        excluded = document.get("exclude", {}).get("users", ())
        if any(name.strip() in ids for name in excluded):
            document["exclude"]["users"] = [name for name in excluded if name.strip() not in ids]
        # A release that knows nothing of erasure must refuse the file, not ask to drop the section.
        document["format_version"] = FORMAT_VERSION
        section = document.setdefault("erased", tomlkit.table())
        section["salt"] = erased.salt
        section["users"] = tomlkit.item(sorted(hashes)).multiline(True)


def _mentions(project: Project, word: re.Pattern[str]) -> list[str]:
    mentions = [
        f"The name of {name}, which has the id in it and shows in ingest_ledger. Rename the file."
        for name in file_versions(project)
        if word.search(name)
    ]
    with suppress(OSError):
        lines = (project.root / SETTINGS_FILE).read_text(encoding="utf-8").splitlines()
        if numbers := [str(n) for n, line in enumerate(lines, 1) if word.search(line)]:
            mentions.append(
                f"{SETTINGS_FILE}, where these lines may name them: {', '.join(numbers)}."
            )
    return mentions
