"""What a table rests on, through all the tables above it."""

from dataclasses import asdict, replace

from earspan.assets.recipes import Recipes, settings_used
from earspan.assets.status import Status
from earspan.assets.step import Build, Step
from earspan.assets.watching import Uses
from earspan.errors import EarspanError
from earspan.sql.database import scalar
from earspan.sql.tables.fit import ITEM_EMBEDDINGS
from earspan.sql.tables.ingest import INTERACTIONS


def one_space(step: Step, recipes: Recipes) -> str | None:
    """The embedding space behind what a step reads. Only launching single assets can give two."""
    spaces = {name: recipes.built[name].embedding_space for name in step.reads}
    found = {space for space in spaces.values() if space}
    if len(found) > 1:
        latest = recipes.built[ITEM_EMBEDDINGS.name].digest
        older = sorted(name for name, space in spaces.items() if space not in (None, latest))
        raise EarspanError(
            f"{step.name} would mix two embedding spaces: the vectors were renewed after "
            f"{', '.join(older)}. Launch it with its upstream assets, or run everything."
        )
    return found.pop() if found else None


def with_lineage(
    rows: list[Status], step: Step, build: Build, recipes: Recipes, uses: Uses
) -> list[Status]:
    """The rows of a step's tables, which follow from what it reads now."""
    tables_read = recipes.tables_read_by(step)
    above = [recipes.built[name] for name in tables_read]
    days = [row.last_event_on for row in above if row.last_event_on]
    if INTERACTIONS in step.tables:
        days = [scalar(build.db, "SELECT max(played_on) FROM interactions")]
    inputs = {part.input for part in build.staging.parts(step.inputs)}
    settings = {key: value for row in above for key, value in (row.settings or {}).items()}
    own_space = [row.digest for row in rows if row.table_name == ITEM_EMBEDDINGS.name]
    return [
        replace(
            row,
            last_event_on=max(days, default=None),
            inputs=sorted(inputs.union(*(other.inputs or () for other in above))),
            tables_read=tables_read,
            settings=dict(sorted((settings | settings_used(build.settings, uses)).items())),
            seed=build.settings.seed,
            embedding_space=own_space[0] if own_space else one_space(step, recipes),
            depends_on=asdict(uses),
        )
        for row in rows
    ]
