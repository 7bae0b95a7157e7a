"""What a table rests on, through all the tables above it."""

from dataclasses import replace

from earspan.assets.core.asset import Asset, declared
from earspan.assets.core.build import Build
from earspan.assets.core.freshness import tables_read
from earspan.errors import EarspanError
from earspan.sql.embeddings.tables import ITEM_EMBEDDINGS
from earspan.store.status import Status


def one_space(asset: Asset, build: Build) -> str | None:
    """The embedding space behind what an asset reads. Only launching single assets can give two."""
    spaces = {name: build.status[name].embedding_space for name in asset.reads}
    found = {space for space in spaces.values() if space}
    if len(found) > 1:
        latest = build.status[ITEM_EMBEDDINGS.name].digest
        older = sorted(name for name, space in spaces.items() if space not in (None, latest))
        raise EarspanError(
            f"{asset.name} would mix two embedding spaces: the vectors were renewed after "
            f"{', '.join(older)}. Launch it with its upstream assets, or run everything."
        )
    return found.pop() if found else None


def with_lineage(rows: list[Status], asset: Asset, build: Build) -> list[Status]:
    """The rows of an asset's tables, which follow from what it reads now."""
    read, own = tables_read(asset, build), declared(asset.settings, build.values)
    above = [build.status[name] for name in read]
    days = [row.last_event_on for row in above if row.last_event_on]
    if "interactions" in read:
        days = [*filter(asset.covers(build.handed_to(asset)).holds, build.events.dated_days)]
    inputs = {part.input for part in build.staging.parts(asset.inputs)}
    settings = {key: value for row in above for key, value in (row.settings or {}).items()}
    own_space = [row.digest for row in rows if row.table_name == ITEM_EMBEDDINGS.name]
    return [
        replace(
            row,
            last_event_on=max(days, default=row.last_event_on if asset.grain == "day" else None),
            inputs=sorted(inputs.union(*(other.inputs or () for other in above))),
            tables_read=read,
            settings=dict(sorted((settings | own).items())),
            seed=build.project.settings.seed,
            embedding_space=own_space[0] if own_space else one_space(asset, build),
            depends_on={"settings": sorted(own)},
        )
        for row in rows
    ]
