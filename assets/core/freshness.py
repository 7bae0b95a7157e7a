"""What makes a table out of date: its code, the settings that it declares, and what it reads."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date

from earspan.assets.core import kept_rows
from earspan.assets.core.asset import Asset, declared
from earspan.assets.core.build import Build
from earspan.errors import EarspanError
from earspan.fingerprint import fingerprint
from earspan.store import status
from earspan.store.database import transaction
from earspan.store.spans import UNDATED_DAY, Span

LISTS_LEFT_OUT = "It lacks Earspan's own lists, which are behind. Use earspan run --rankers."


def recipes(asset: Asset, build: Build) -> dict[date, str]:
    """What each partition would be made from now. An asset without partitions is one."""
    build = build.handed_to(asset)
    if asset.triggers:
        return {day: fingerprint(own) for day, own in asset.triggers(build).items()}
    if asset.grain:
        periods = build.events.periods(asset.grain) if asset.applies(build) else []
        spans = {period.first: period for period in periods}
    else:
        spans = {UNDATED_DAY: asset.covers(build)}
    read = tables_read(asset, build)
    return {
        day: _recipe(asset, build, span, build.digests(*read, span=span))
        for day, span in spans.items()
    }


def tables_read(asset: Asset, build: Build) -> dict[str, str]:
    """With their digests."""
    optional = asset.may_read.names if asset.may_read and is_fresh(asset.may_read, build) else ()
    return build.digests(*sorted({*asset.reads, *optional}))


def unbuilt(names: Iterable[str], build: Build) -> list[str]:
    return sorted(name for name, digest in build.digests(*names).items() if not digest)


def is_fresh(asset: Asset, build: Build) -> bool:
    """Whether writing it from the tables as they are would change nothing."""
    if unbuilt([*asset.names, *asset.reads], build) or kept_rows.must_decide(asset, build):
        return False
    return {build.status[name].recipe for name in asset.names} == {whole(recipes(asset, build))}


def whole(partitions: Mapping[date, str]) -> str:
    return fingerprint(sorted(partitions.items()))


def changed_tables(asset: Asset, build: Build) -> frozenset[str] | None:
    """Those that it reads and that have changed since it was written. None if anything else has."""
    if unbuilt(asset.names, build) or (then := build.status[asset.name].tables_read) is None:
        return None
    if build.status[asset.name].recipe != whole({UNDATED_DAY: _recipe(asset, build, Span(), then)}):
        return None
    return frozenset(name for name, _ in tables_read(asset, build).items() ^ then.items())


def lacks_lists(asset: Asset, build: Build) -> bool:
    """Whether it is the audit, and leaves out rankers that were trained and are now behind."""
    lists = asset.may_read if asset.name == "ranker_audit" else None
    return lists is not None and lists.name in build.status and not is_fresh(lists, build)


def mark_tables_behind(assets: Iterable[Asset], build: Build) -> set[str]:
    """Set `table_status.is_current` and `why_behind`. `assets` come upstream first.

    Returns the tables on which a full run has work to do.
    """
    behind: set[str] = set()
    changed = []
    for asset in assets:
        rows = [build.status[name] for name in asset.names if name in build.status]
        reason = _why_behind(asset, build, behind) if rows else None
        if (reason or not rows) and (build.project.settings.rankers.enabled or not asset.optional):
            behind |= {*asset.names}
        reason = reason or (LISTS_LEFT_OUT if lacks_lists(asset, build) else None)
        marked = (replace(row, is_current=not reason, why_behind=reason) for row in rows)
        changed += [row for row in marked if row not in rows]
    if changed:
        with transaction(build.db):
            status.write(build.db, changed)
        build.status.update((row.table_name, row) for row in changed)
    return behind


def _recipe(asset: Asset, build: Build, span: Span, read: Mapping[str, str]) -> str:
    return fingerprint(asset.version(build.values), build.staging.version(asset.inputs), span, read)


def _why_behind(asset: Asset, build: Build, behind: set[str]) -> str | None:
    try:
        if not is_fresh(asset, build):
            return _what_changed(asset, build)
    except EarspanError:
        return "Its files are gone, unreadable or still being written."
    waiting = sorted(behind.intersection(tables_read(asset, build)))
    return f"Behind: {', '.join(waiting)}." if waiting else None


def _what_changed(asset: Asset, build: Build) -> str:
    if unbuilt(asset.names, build):
        return "It was changed or removed outside a run."
    row = build.status[asset.name]
    now, then = declared(asset.settings, build.values), row.settings or {}
    if keys := [key for key, value in now.items() if then.get(key, value) != value]:
        return f"Changed settings: {', '.join(keys)}."
    if row.tables_read and (changed := tables_read(asset, build).items() ^ row.tables_read.items()):
        return f"Changed tables: {', '.join(sorted({name for name, _ in changed}))}."
    if asset.grain == "day":
        return "Some partitions are not loaded from today's files."
    return f"Its {'files or its ' if asset.inputs else ''}code changed."
