"""Which figures the report has, in order, and which of them Dagster shows."""

from earspan.report.figures import (
    embedding,
    experiments,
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
    "Listeners": (
        *(users.USER_ORDERS, volume.SATURATION, volume.NULL_MODELS, volume.FOUR_ORDERS),
        users.USER_RICHNESS,
    ),
    "Generalists and specialists": (users.GS_SCORES, users.GS_BY_ACTIVITY, embedding.EMBEDDING),
    "Organic against programmed": (study.CHANNELS, study.CONTEXTS),
    "Change over time": (stability.STABILITY, stability.SHIFTS),
    "Outcomes": (outcomes.OUTCOME_RATES, outcomes.OUTCOME_EFFECTS),
    "Experiments": (experiments.EXPERIMENTS,),
    "Rankers": (rankers.CURVE, rankers.AUDIT),
    "Tags and their audiences": (
        *(tags.TAGS_BY_VOLUME, tags.POPULAR_TAGS, tags.TAG_AUDIENCES, tags.TAG_RICHNESS),
        tags.TAG_NULL_MODELS,
    ),
    "The shape of the data": (volume.DEGREE_DISTRIBUTIONS,),
}
OF_ONE = {
    "Breadth over time": (listener.YEARS, listener.MONTHS),
    "Discovery and repeats": (listener.DISCOVERY, listener.WITH_DISCOVERY),
    "What drives it": (listener.TOP_ARTISTS, listener.ARTISTS_BY_YEAR, listener.TOP_TAGS),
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
