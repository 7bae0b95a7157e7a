"""What gets heard: artists, the long tail, and new against familiar items."""

from earspan.sql import glossary as g
from earspan.sql.estimates import SLICE, SLICE_KEY
from earspan.sql.schema import EveryRow, Table, conserved

EXPOSURE = Table(
    "exposure",
    "period and channel",
    "How plays spread over artists and items, and how many are new to the listener.",
    (
        *SLICE,
        g.PLAYS,
        g.share("long_tail_share", "Share of plays outside the diversity.head_share top items."),
        g.share("artist_coverage", "Share of plays whose artist is known."),
        g.count("artists", "Artists heard. It grows with plays.", 1).optional(),
        g.number("effective_artists", "1 / the sum of artists' squared shares.", 1).optional(),
        g.share(
            "top_artist_share", "Share of those plays that go to the top 1% of all artists."
        ).optional(),
        g.count("settled_plays", "Plays at least diversity.repeat_days after the user's first."),
        g.share("discovery_rate", "Share of them that are a user's first of an item.").optional(),
        g.share("artist_discovery_rate", "The same for artists, among plays with one.").optional(),
        g.share(
            "repeat_rate", "Share of them whose item the user played within diversity.repeat_days."
        ).optional(),
    ),
    key=SLICE_KEY,
    rules=(
        EveryRow(
            "bounds", "no play is both new and a repeat", "discovery_rate + repeat_rate <= 1 + 1e-9"
        ),
        conserved(
            "plays are conserved from interactions",
            "SELECT sum(plays) FROM exposure WHERE grain = 'overall' AND channel = 'all'",
            "SELECT sum(plays) FROM events",
        ),
    ),
)
