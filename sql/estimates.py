"""Columns and rules that the tables of estimates share."""

from earspan.sql import glossary as g
from earspan.sql.schema import Column, EveryRow

SIDE = g.text("side", "Where the walks start: at users, or at tags.", "user", "tag")
MEMBERS = g.count("members", "How many users, or tags, it rests on.", 1)
# FLOAT8 is DOUBLE under a name that is not checked for being finite.
HILL_ORDER = Column(
    "hill_order",
    "FLOAT8",
    "0 counts all alike; 'inf' only the commonest. See diversity.orders.",
    low=0,
)
SLICE = (
    g.text("grain", "The kind of period.", "overall", "year", "month"),
    Column("first_day", "DATE", "First day of the period; NULL for overall.").optional(),
    g.text("channel", "The channel, or all of them.", "all", "organic", "programmed"),
)
SLICE_KEY = tuple(column.name for column in SLICE)
SEGMENT = (
    g.text("attribute", "The users attribute that is cut by; all for everyone."),
    g.text("segment", "Its value; unknown for users without one, all for everyone."),
)
SEGMENT_KEY = ("attribute", "segment")


def with_interval(estimate: Column, stem: str = "") -> tuple[Column, ...]:
    """The column, then its `_low` and `_high`, which begin with its name or with `stem`."""
    ends = (("low", "Lower"), ("high", "Upper"))
    return estimate, *(
        g.number(
            f"{stem or estimate.name}_{end}",
            f"{side} end of its 95% interval.",
            estimate.low,
            estimate.high,
        ).optional()
        for end, side in ends
    )


def large_enough(users: str = "users") -> EveryRow:
    condition = f"{users} >= getvariable('comparisons_min_group_size')"
    return EveryRow("bounds", "groups below comparisons.min_group_size are withheld", condition)
