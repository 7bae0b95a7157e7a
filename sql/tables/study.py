"""How breadth is distributed, and what the tables that are cut by segment share."""

from earspan.sql import glossary as g
from earspan.sql.schema import Column, EveryRow, Table

SEGMENT = (
    g.text("attribute", "The users attribute that is cut by; all for everyone."),
    g.text("segment", "Its value; unknown for users without one, all for everyone."),
)
SEGMENT_KEY = ("attribute", "segment")


def with_interval(estimate: Column) -> tuple[Column, ...]:
    """The column, then its `_low` and `_high`."""
    ends = (("low", "Lower"), ("high", "Upper"))
    return estimate, *(
        g.number(
            f"{estimate.name}_{end}",
            f"{side} end of its 95% interval.",
            estimate.low,
            estimate.high,
        ).optional()
        for end, side in ends
    )


def inside_interval(name: str) -> EveryRow:
    condition = f"{name} BETWEEN {name}_low AND {name}_high"
    return EveryRow("bounds", f"{name} is inside its interval", condition)


def large_enough(users: str = "users") -> EveryRow:
    condition = f"{users} >= getvariable('comparisons_min_group_size')"
    return EveryRow("bounds", "groups below comparisons.min_group_size are withheld", condition)


_PERCENTILES = (5, 10, 25, 50, 75, 90, 95)
BREADTH_DISTRIBUTION = Table(
    "breadth_distribution",
    "segment, measure and activity group",
    "How each measure of user_diversity is distributed, overall and by activity.",
    (
        *SEGMENT,
        g.text("measure", "The measure.", "gs_score", "herfindahl", "item_entropy", "item_gini"),
        Column(
            "activity_quintile",
            "INTEGER",
            "Fifth of all users by plays: 1 plays least. NULL is every fifth together.",
            low=1,
            high=5,
        ).optional(),
        g.USERS,
        g.number("median_plays", "Their median counted streams.", 1),
        *(g.number(f"p{rank:02}", f"Percentile {rank} of the measure.") for rank in _PERCENTILES),
    ),
    key=(*SEGMENT_KEY, "measure", "activity_quintile"),
    rules=(large_enough(),),
)
