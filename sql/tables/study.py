"""The observational study's summaries of breadth, channels and change, by segment."""

from earspan.sql import glossary as g
from earspan.sql.schema import Column, EveryRow, Table
from earspan.sql.tables import channels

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

CHANNEL_CONTRASTS = Table(
    "channel_contrasts",
    "segment, measure, pair of slices and period",
    "Two slices of each user's listening, compared at equal sample size.",
    (
        *SEGMENT,
        channels.MEASURE,
        g.text(
            "level",
            "What is compared. total sets organic listening against organic and programmed "
            "together.",
            *("channel", "kind", "context", "total"),
        ),
        g.text("baseline", "The first slice; against a context, organic leaves that context out."),
        g.text("compared", "The second slice."),
        g.text("grain", "The kind of period.", "all", "year", "month"),
        Column("first_day", "DATE", "The period's first day; NULL for the whole log.").optional(),
        g.flag("complete", "Whether the data cover the period in full.").optional(),
        g.USERS.meaning("Users compared."),
        g.count("users_left_out", "Users who listened in the period, but too little in a slice."),
        g.number("median_sample_size", "Streams drawn from each slice, for the median user.", 2),
        g.number("baseline_mean", "Mean of the measure on the baseline's samples."),
        g.number("compared_mean", "Mean of the measure on the other samples."),
        *with_interval(g.number("gap", "Their difference, positive if the baseline is broader.")),
        *with_interval(g.share("share", "Users whose baseline is broader; ties count half.")),
        g.number("raw_gap", "The gap on all streams. Biased towards the larger slice."),
        g.share("raw_share", "The share on all streams. Biased towards the larger slice."),
    ),
    key=(*SEGMENT_KEY, "measure", "level", "baseline", "compared", "grain", "first_day"),
    rules=(large_enough(), inside_interval("gap"), inside_interval("share")),
)
