"""Diversity over items and artists themselves."""

from earspan.sql import glossary as g
from earspan.sql.schema import Column, EveryRow, Table, conserved

LEVEL = g.text("level", "What is counted: the items, or their artists.", "item", "artist")
ORDERS = (
    g.number("richness", "Order 0: how many different ones were played.", 1),
    g.number("shannon", "Order 1: the exponential of the entropy of plays.", 1),
    g.number("herfindahl", "Order 2: the inverse Simpson index of plays.", 1),
    g.number("berger_parker", "Order infinity: 1 / the largest share of plays.", 1),
)
AT_SIZE = tuple(
    g.number(
        f"{order.name}_at_size",
        f"Mean {order.name} of diversity.sample_size streams; NULL with fewer.",
        1,
    ).optional()
    for order in ORDERS
)


def _table(period: Column | None) -> Table:
    extra = (period,) if period else ()
    key = tuple(column.name for column in extra)
    name = "_".join(["user", *key, "level_diversity"])
    return Table(
        name,
        f"{', '.join(['user', *key])} and level",
        "Effective numbers of items and artists. Compare rows by the columns at equal size.",
        (
            g.USER_ID,
            *extra,
            LEVEL,
            g.PLAYS.meaning("Counted streams; for artists, those whose artist is known."),
            *ORDERS,
            *AT_SIZE,
            g.number(
                "herfindahl_by_time", "Order 2, by time heard in place of plays.", 1
            ).optional(),
        ),
        key=("user_id", *key, "level"),
        references={"user_id": "interactions"},
        rules=(
            g.ORDERS_DESCEND,
            EveryRow(
                "orders",
                "exactly the rows with enough plays have a sample",
                "(shannon_at_size IS NOT NULL) = (plays >= getvariable('diversity_sample_size'))",
            ),
            conserved(
                "plays are conserved from interactions",
                f"SELECT sum(plays) FROM {name} WHERE level = 'item'",
                "SELECT sum(plays) FROM events",
            ),
        ),
        summary={"median effective artists": "median(herfindahl) FILTER (level = 'artist')"},
        partitioned_by=g.BY_PERIOD.get(period),
    )


OVERALL, BY_YEAR, BY_MONTH = map(_table, (None, g.YEAR, g.MONTH))
