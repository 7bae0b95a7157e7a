"""Individual against collective diversity."""

from earspan.sql import estimates as w
from earspan.sql import glossary as g
from earspan.sql.schema import EveryRow, Table, conserved

RATIOS = (
    g.number(
        "individual_ratio", "At order 2: effective tags across days, over the reference's.", 0
    ),
    g.number("gamma_ratio", "At order 2: effective tags across users, over the reference's.", 0),
)

COLLECTIVE_DIVERSITY = Table(
    "collective_diversity",
    "side, period, channel and order",
    "Each user's diversity against that of all together. The levels grow with the amount of "
    "listening, so compare slices by the ratios: programmed against organic, or a period against "
    "the one before.",
    (
        w.SIDE,
        *w.SLICE,
        w.HILL_ORDER,
        w.MEMBERS,
        g.number("geometric_mean", "Geometric mean of the members' diversity.", 1),
        g.number("alpha", "Their mean diversity, as a power mean with exponent 1 - order.", 1),
        g.number("beta", "gamma / alpha: the effective number of distinct members.", 1),
        g.number("gamma", "Diversity of a walk from a random member.", 1),
        g.count("matched_users", "Users measured here and in the reference.").optional(),
        *(column for ratio in RATIOS for column in w.with_interval(ratio.optional())),
    ),
    key=("side", *w.SLICE_KEY, "hill_order"),
    rules=(
        EveryRow("bounds", "beta is at most the members", "beta <= (1 + 1e-9) * members"),
        conserved(
            "every user in the walk is pooled",
            "SELECT max(members) FROM collective_diversity WHERE side = 'user'",
            "SELECT count(herfindahl) FROM user_diversity",
        ),
    ),
)
