"""The summaries behind Poulain and Tarissan's figures, and how the measures agree."""

from earspan.measures.hill import NAMED_ORDERS
from earspan.measures.null_models import MODELS
from earspan.measures.saturation import VERDICTS
from earspan.sql import glossary as g
from earspan.sql.estimates import (
    MEMBERS,
    SEGMENT,
    SEGMENT_KEY,
    SIDE,
    large_enough,
    with_interval,
)
from earspan.sql.schema import Column, EveryRow, NoRows, Table, conserved
from earspan.sql.tags.tables import KIND

CLEANING_FUNNEL = Table(
    "cleaning_funnel",
    "cleaning step",
    "What is left on the way to the walk's graph. ingest_ledger has the rows dropped before.",
    (
        g.count("step", "Its place in the sequence.", 1),
        g.text("kept", "What this step keeps."),
        g.USERS,
        g.count("items", "Items left."),
        g.count("tags", "Tag keys left."),
        g.PLAYS,
    ),
    key=("step",),
    rules=(
        NoRows(
            "orders",
            "no step adds anything",
            "FROM cleaning_funnel AS a JOIN cleaning_funnel AS b ON b.step = a.step + 1 "
            "WHERE b.users > a.users OR b.items > a.items OR b.tags > a.tags OR b.plays > a.plays",
        ),
        conserved(
            "the last step leaves the plays of the walk",
            "SELECT arg_max(plays, step) FROM cleaning_funnel",
            "SELECT sum(round(plays * tag_coverage)::BIGINT) FROM user_diversity",
        ),
    ),
)

DISTRIBUTIONS = Table(
    "distributions",
    "kind of node, measure and bin",
    "Degrees and diversity in the walk's graph. Bins keep two digits; empty ones have no row.",
    (
        g.text("node", "What is counted.", "user", "item", "tag"),
        g.text(
            "measure",
            "A degree, named after what it counts, or a diversity column.",
            *("plays", "users", "items", "tags", "volume", *NAMED_ORDERS),
        ),
        g.number("bin_from", "Start of the bin, included.", 1),
        g.number("bin_to", "End of the bin, excluded.", 1),
        g.count("nodes", "How many fall in the bin.", 1),
        g.share("share_at_least", "Share of nodes at bin_from or above."),
    ),
    key=("node", "measure", "bin_from"),
    rules=(
        NoRows(
            "conservation",
            "every measure counts the same nodes",
            "SELECT node FROM (SELECT node, sum(nodes) AS nodes FROM distributions "
            "GROUP BY node, measure) GROUP BY node HAVING min(nodes) <> max(nodes)",
        ),
    ),
)

TAG_KIND_DIVERSITY = Table(
    "tag_kind_diversity",
    "kind of tag",
    "Audience diversity by kind. The default kinds are model-labelled.",
    (
        g.text("kind", KIND.description, *KIND.allowed, "unlabelled"),
        g.count("tags", "Tags of this kind with an audience.", 1),
        g.count("model_labelled", "How many of them have their default, model-labelled kind."),
        g.number("median_volume", "Median plays of a tag's items.", 1),
        g.number("median_herfindahl", "Median herfindahl, which grows with volume.", 1),
        g.number("median_calibrated", "Median herfindahl_calibrated.", 0),
        g.share(
            "share_above_style", "Chance that one has a higher calibration than a style tag."
        ).optional(),
    ),
    key=("kind",),
    rules=(
        conserved(
            "every tag is counted",
            "SELECT sum(tags) FROM tag_kind_diversity",
            "SELECT count(*) FROM tag_diversity",
        ),
    ),
)

CURVES = (*NAMED_ORDERS, "herfindahl_expected", *MODELS, "without_taste")
VOLUME_CURVES = Table(
    "volume_curves",
    "measure and bin of volume",
    "Users' diversity, observed and expected, by volume. There are ten bins to a factor of ten.",
    (
        g.text("measure", "An order, or a model.", *CURVES),
        g.count("volume_from", "Least volume in the bin.", 1),
        g.count("volume_to", "Greatest volume in the bin.", 1),
        g.number("volume", "Median volume in the bin.", 1),
        g.USERS,
        g.number("mean", "Mean of the measure.", 1),
        *(g.number(f"p{n}", f"Its {n}th percentile.", 1) for n in (5, 30, 70, 95)),
    ),
    key=("measure", "volume_from"),
    rules=(
        conserved(
            "every user in the walk is in one bin",
            "SELECT sum(users) FROM volume_curves WHERE measure = 'herfindahl'",
            "SELECT count(herfindahl) FROM user_diversity",
        ),
    ),
)

SATURATION = Table(
    "saturation",
    "order",
    "Whether users' diversity levels off beyond some volume, more than sampling explains.",
    (
        g.text("measure", "The diversity column.", *NAMED_ORDERS),
        g.USERS,
        g.text("verdict", "Not located: it flattens, but the interval is too wide.", *VERDICTS),
        g.share("p_value", "How often a straight line would bend down as clearly.").optional(),
        *with_interval(g.number("knee", "The volume at which the slope falls.", 1).optional()),
        g.number("slope", "Slope of one straight line through all users.").optional(),
        g.number("slope_before", "Slope below the knee; 1 is in step with volume.").optional(),
        g.number("slope_after", "Slope above the knee; 0 is flat.").optional(),
    ),
    key=("measure",),
    rules=(
        EveryRow(
            "nulls", "only the verdict knee has one", "(verdict = 'knee') = (knee IS NOT NULL)"
        ),
    ),
    summary={"herfindahl": "min(verdict) FILTER (measure = 'herfindahl')"},
)

MEASURE_AGREEMENT = Table(
    "measure_agreement",
    "side and pair of measures",
    "Rank correlations. gs_score and cosine_size_fair are high when narrow, so negative agrees.",
    (
        SIDE,
        g.text("measure", "One measure. Each pair is listed once."),
        g.text("other_measure", "The other."),
        MEMBERS,
        *with_interval(g.number("spearman", "Spearman's correlation.", -1, 1).optional()),
    ),
    key=("side", "measure", "other_measure"),
)

PERCENTILES = (5, 10, 25, 50, 75, 90, 95)
DISTRIBUTED = ("gs_score", "herfindahl", "item_entropy", "item_gini")
BREADTH_DISTRIBUTION = Table(
    "breadth_distribution",
    "segment, measure and activity group",
    "How each measure of user_diversity is distributed, overall and by activity.",
    (
        *SEGMENT,
        g.text("measure", "The measure.", *DISTRIBUTED),
        Column(
            "activity_quintile",
            "INTEGER",
            "Fifth of all users by plays: 1 plays least. NULL is every fifth together.",
            low=1,
            high=5,
        ).optional(),
        g.USERS,
        g.number("median_plays", "Their median counted streams.", 1),
        *(g.number(f"p{rank:02}", f"Percentile {rank} of the measure.") for rank in PERCENTILES),
    ),
    key=(*SEGMENT_KEY, "measure", "activity_quintile"),
    rules=(large_enough(),),
)
