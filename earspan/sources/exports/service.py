"""Personal exports: whose each file is, and one part a person, in which each play counts once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, count
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from earspan.errors import EarspanError
from earspan.settings import Reading, Settings, Source
from earspan.sources.exports.overlaps import repeated_rows
from earspan.sources.exports.people import people_of
from earspan.sources.exports.plays import CELLS, History, ParsedExport, parse_export
from earspan.sources.paths import series_of
from earspan.sources.reader import ROWS_PER_BATCH, Batches, Part

SERVICES = ("apple_music", "lastfm", "listenbrainz", "spotify", "tidal")
IDENTITY = {"identity": "A track is its artist and title, however they are capitalised or spaced."}

Files = Mapping[Path, Source]


@dataclass(frozen=True)
class Service:
    """A reader of one service's exports. Its functions take a file and the file's encoding."""

    format: str
    is_history: Callable[[Path, str], bool]
    # Equal for files that are plainly one person's. It may be an account name: never show it.
    export_of: Callable[[Path, str], Hashable]
    read: Callable[[Path, str], History]
    notes: Callable[[Sequence[Path]], Mapping[str, str]]
    # An export has files besides its listening, so a source may match some that are not read.
    has_other_files: bool = True

    def recognise(self, files: Sequence[Path], settings: Settings) -> list[Source]:
        """Files are read whole only if there are several exports, to see whose they are."""
        found = {
            file: Source(format=self.format, path=str(file))
            for file in files
            if self.is_history(file, settings.reading.encoding)
        }
        users = self._users(found, settings)
        return [source.model_copy(update={"user": users[file]}) for file, source in found.items()]

    def parts(self, files: Files, settings: Settings) -> list[Part]:
        _refuse_two_services_for_one_person(settings.sources)
        files = own_files(files, settings, self.is_history, self.has_other_files)
        by_user: dict[str, dict[Path, Source]] = defaultdict(dict)
        for file, user in self._users(files, settings).items():
            by_user[user][file] = files[file]
        return [self._part(user, own, settings) for user, own in by_user.items()]

    def _part(self, user: str, files: Files, settings: Settings) -> Part:
        first, *others = files
        local: dict[Path, Source] = {}
        return Part(
            "events",
            first,
            files[first],
            partial(self._batches, user, files, settings, local),
            needs=tuple(others),
            local_files=local,
            is_unnamed=not any(source.user for source in files.values()),
            notes=IDENTITY | dict(self.notes([*files])),
            # A name that is not in the settings must still key the staged rows.
            columns={} if files[first].user else {"user_id": user},
        )

    def _users(self, files: Files, settings: Settings) -> dict[Path, str]:
        """The name in the settings; else that of the same person's other files; else a new one."""
        named = {file: source.user for file, source in files.items() if source.user}
        if len(named) == len(files):
            return named
        exports = self._exports(files, settings)
        plays = (
            [play for parsed in self._parsed(export, settings) for play in parsed.plays]
            for export in exports
        )
        people = people_of(plays) if len(exports) > 1 else [0]
        person_of = {file: p for export, p in zip(exports, people, strict=True) for file in export}
        numbered = (name for n in count(1) if (name := f"listener{n}") not in named.values())
        unused = (name for name in numbered if not settings.erased.holds(name))
        names: dict[int, str] = defaultdict(partial(next, unused))
        names.update({person_of[file]: user for file, user in named.items()})
        return {file: named.get(file) or names[person_of[file]] for file in files}

    def _exports(self, files: Files, settings: Settings) -> list[Files]:
        exports: dict[Hashable, dict[Path, Source]] = defaultdict(dict)
        for file, source in files.items():
            exports[self.export_of(file, settings.reading_for(source).encoding)][file] = source
        return list(exports.values())

    def _parsed(self, files: Files, settings: Settings) -> list[ParsedExport]:
        alike: dict[tuple[Reading, Path | None], dict[Path, History]] = defaultdict(dict)
        for file, source in files.items():
            reading = settings.reading_for(source)
            history = self.read(file, reading.encoding)
            if history.is_utc:
                alike[reading.model_copy(update={"timezone": "UTC"}), None][file] = history
            else:  # a script's table may spell its dates in its own way
                alike[reading, file][file] = history
        return [parse_export(histories, reading) for (reading, _), histories in alike.items()]

    def _batches(
        self, user: str, files: Files, settings: Settings, local: dict[Path, Source]
    ) -> Batches:
        exports = self._parsed(files, settings)
        local |= {file: files[file] for export in exports for file in export.local_files}
        repeated = repeated_rows([play for export in exports for play in export.plays])
        rows = pa.concat_tables(export.rows for export in exports)
        for start in range(0, len(rows), ROWS_PER_BATCH):
            batch = rows.slice(start, ROWS_PER_BATCH)
            places = zip(batch["file"].to_pylist(), batch["row_number"].to_pylist(), strict=True)
            problem = pc.coalesce(batch["problem"], pa.array(map(repeated.get, places), "string"))
            # Of a dropped row, such as a podcast, only the place and the reason are kept.
            cells = {name: pc.if_else(pc.is_null(problem), batch[name], None) for name in CELLS}
            yield pa.table(
                {name: batch[name] for name in ("file", "row_number")}
                | {"problem": problem, "user_id": pa.repeat(user, len(batch)), **cells}
            )


def own_files(
    files: Files, settings: Settings, is_own: Callable[[Path, str], bool], has_other_files: bool
) -> Files:
    """A source may be a whole folder, but a damaged file of a numbered series is never skipped."""
    own = {f: s for f, s in files.items() if is_own(f, settings.reading_for(s).encoding)}
    fruitful = set(own.values()) if has_other_files else set()
    series = set(map(series_of, own))
    for file, source in files.items():
        if file in own:
            continue
        if source not in fruitful or (series_of(file) in series and file.stat().st_size):
            raise EarspanError(
                f"{file} is in none of the {source.format} layouts. Export it again, or correct "
                "the source's path or format."
            )
    return own


def _refuse_two_services_for_one_person(sources: Sequence[Source]) -> None:
    """Services stamp and spell the same play differently, so their rows cannot be paired."""
    users: dict[str, set[str | None]] = defaultdict(set)
    for source in sources:
        if source.format in SERVICES and not source.borrow:
            users[source.format].add(source.user)
    for one, other in combinations(users, 2):
        shared = users[one] & users[other]
        if shared or None in users[one] | users[other]:
            who = min(filter(None, shared), default="A source with no user")
            raise EarspanError(
                f"{who} may have both {one} and {other} exports, which would count the same plays "
                "twice. Keep one service for each person. If these are different people, give "
                "their sources different values of user in earspan.toml."
            )
