"""Which figures the report has, in order, and which of them Dagster shows."""

from earspan.report import sections
from earspan.report.figures import (
    embedding,
    experiments,
    heard,
    listener,
    outcomes,
    rankers,
    stability,
    study,
    tags,
    users,
    volume,
)

OF_MANY = {
    sections.CHANNELS: (study.CHANNELS, study.CONTEXTS),
    sections.EXPERIMENTS: (experiments.EXPERIMENTS, experiments.BEYOND),
    sections.ATTRIBUTES: (heard.GAPS, heard.SHARES),
    sections.ADOPTION: (heard.ADOPTION,),
    sections.OUTCOMES: (outcomes.OUTCOME_EFFECTS, outcomes.OUTCOME_RATES),
    sections.CHANGE: (stability.STABILITY, stability.BY_LAG, stability.SHIFTS),
    sections.RANKERS: (rankers.CURVE, rankers.AUDIT),
    sections.BREADTH: (
        *(users.USER_ORDERS, volume.SATURATION, volume.NULL_MODELS, volume.FOUR_ORDERS),
        users.USER_RICHNESS,
    ),
    sections.SPACE: (users.GS_SCORES, users.GS_BY_ACTIVITY, embedding.EMBEDDING),
    sections.TAGS: (
        *(tags.TAGS_BY_VOLUME, tags.POPULAR_TAGS, tags.TAG_AUDIENCES, tags.TAG_RICHNESS),
        tags.TAG_NULL_MODELS,
    ),
    sections.SHAPE: (volume.DEGREE_DISTRIBUTIONS,),
}
OF_ONE = {
    sections.OWN_BREADTH: (listener.YEARS, listener.MONTHS),
    sections.OWN_DISCOVERY: (listener.DISCOVERY, listener.WITH_DISCOVERY),
    sections.OWN_CAUSES: (listener.TOP_ARTISTS, listener.ARTISTS_BY_YEAR, listener.TOP_TAGS),
}
# A table's figure is drawn as soon as the table is built, so it reads nothing from later steps.
KEY_FIGURES = {
    "user_diversity": users.USER_ORDERS,
    "tag_diversity": tags.TAGS_BY_VOLUME,
    "saturation": volume.SATURATION,
    "channel_gap": study.CHANNELS,
    "stability": stability.STABILITY,
    "outcome_effects": outcomes.OUTCOME_EFFECTS,
    "experiment_effects": experiments.EXPERIMENTS,
    "ranker_curve": rankers.CURVE,
    "ranker_audit": rankers.AUDIT,
}
