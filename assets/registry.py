"""Every asset, by the stage that Dagster shows it under."""

from graphlib import TopologicalSorter

from earspan.assets import adoption, answers, attributes, channels, ingest, stability, tags
from earspan.assets.core.asset import Asset
from earspan.assets.diversity import (
    adjusted,
    collective,
    exposure,
    levels,
    null_models,
    profiles,
    summaries,
    walks,
)
from earspan.assets.embeddings import agreement, fit, vectors
from earspan.assets.experiments import effects as experiments
from earspan.assets.outcomes import cohorts
from earspan.assets.outcomes import effects as outcomes
from earspan.assets.rankers import audit, training

GROUPS: dict[str, tuple[Asset, ...]] = {
    "ingest": ingest.ASSETS,
    "embeddings": (fit.fit, vectors.item_embeddings),
    "tags": tags.ASSETS,
    "diversity": (
        *(
            *walks.ASSETS,
            walks.user_week_diversity,
            *levels.ASSETS,
            exposure.exposure,
            adjusted.user_adjusted_diversity,
        ),
        *(profiles.user_profiles, null_models.user_null_models, null_models.narrowness),
        *(collective.collective_diversity, summaries.cleaning_funnel),
        *(summaries.breadth_distribution, agreement.space_agreement),
    ),
    "channels": (channels.channel_gap,),
    "stability": (stability.periods, stability.stability),
    "attributes": attributes.ASSETS,
    "adoption": adoption.ASSETS,
    "outcomes": (cohorts.user_outcomes, outcomes.outcome_effects),
    "experiments": (experiments.assignments, experiments.experiment_effects),
    "rankers": (training.ranked_lists, audit.recommendations, audit.ranker_audit),
    "answers": answers.ASSETS,
}
ASSET_OF = {name: own for assets in GROUPS.values() for own in assets for name in own.names}
_NEEDS = {own.name: [ASSET_OF[name].name for name in own.upstream] for own in ASSET_OF.values()}
# Upstream first.
ASSETS = tuple(ASSET_OF[name] for name in TopologicalSorter(_NEEDS).static_order())
TABLES = {table.name: table for own in ASSETS for table in own.tables}
OPTIONAL_TABLES = tuple(name for own in ASSETS if own.optional for name in own.names)


def with_upstream(*tables: str) -> list[Asset]:
    """The assets of these tables and of all that they read, upstream first."""
    wanted = {*tables}
    for own in reversed(ASSETS):
        if wanted.intersection(own.names):
            wanted |= {*own.reads}
    return [own for own in ASSETS if wanted.intersection(own.names)]
