"""Whose music gets heard: listening by the attributes of items and artists."""

from earspan.sql import glossary as g
from earspan.sql.estimates import large_enough, with_interval
from earspan.sql.files import query
from earspan.sql.schema import Column, Table, Within, conserved, descending

ATTRIBUTE = g.text("attribute", "A column of the items or artists file, in lower case.")
VALUE = g.text("value", "One of its values, in its commonest spelling.")


def shares(of: str) -> tuple[Column, ...]:
    return (
        g.share("share", f"The value's share of the {of} whose item has the attribute.").optional(),
        g.share("share_at_least", f"Its share of all {of}, if no unlabelled item has the value."),
        g.share("share_at_most", "The same, if every one has."),
    )


INSIDE_BOUNDS = descending("bounds", "share_at_most", "share", "share_at_least")

ITEM_ATTRIBUTES = Table(
    "item_attributes",
    "item, attribute and value",
    "The attributes of diversity.item_attributes. An item with no value takes its artist's.",
    (g.ITEM_ID, ATTRIBUTE, VALUE, g.share("weight", "1 over the item's number of values.")),
    key=("item_id", "attribute", "value"),
    rules=(
        Within("usable_input", "the attributes that are named exist", query("attributes/named")),
    ),
    summary={"attributes": "count(DISTINCT attribute)"},
)

ATTRIBUTE_MONTH_PLAYS = Table(
    "attribute_month_plays",
    "month, channel, attribute and value",
    "The plays behind attribute_exposure.",
    (
        *(g.MONTH, g.CHANNEL, ATTRIBUTE),
        VALUE.meaning("One of its values; NULL for items without one.").optional(),
        g.number("plays", "A play of an item with several values is shared among them.", 0),
    ),
    key=("month", "channel", "attribute", "value"),
    partitioned_by=g.BY_PERIOD[g.MONTH],
)

ATTRIBUTE_EXPOSURE = Table(
    "attribute_exposure",
    "attribute, value, channel and period",
    "The share of listening that goes to each value. Labels are seldom missing at random, so "
    "judge by the bounds too.",
    (
        *(ATTRIBUTE, VALUE),
        g.text("channel", "The channel, or all of them.", "all", *g.CHANNEL.allowed),
        g.text("grain", "The kind of period.", "all", "year", "month"),
        Column("first_day", "DATE", "First day of the period; NULL for all.").optional(),
        *shares("plays"),
        g.number("plays", "The value's plays.", 0),
    ),
    key=("attribute", "value", "channel", "grain", "first_day"),
    rules=(
        INSIDE_BOUNDS,
        conserved(
            "the shares of each attribute add up to 1",
            "SELECT round(sum(share)) FROM attribute_exposure",
            "SELECT count(DISTINCT (attribute, channel, grain, first_day)) "
            "FROM attribute_exposure WHERE share IS NOT NULL",
        ),
    ),
)

USER_ATTRIBUTE_DIVERSITY = Table(
    "user_attribute_diversity",
    "user and item attribute",
    "How widely each user's plays spread over an attribute's values, which take the place of tags "
    "in the walk.",
    (
        *(g.USER_ID, ATTRIBUTE, *g.DIVERSITY),
        g.share("coverage", "Share of plays on items with the attribute.").optional(),
    ),
    key=("user_id", "attribute"),
    references={"user_id": "interactions"},
    rules=(g.ORDERS_DESCEND,),
)

ATTRIBUTE_GAP = Table(
    "attribute_gap",
    "attribute and value",
    "Whether programmed listening gives a value more than the same users' organic listening does "
    "in the same months. A value that fewer than comparisons.min_group_size of them played has no "
    "row.",
    (
        *(ATTRIBUTE, VALUE),
        g.USERS.meaning("Users with enough labelled streams in both channels."),
        g.count("listeners", "Those of them who played the value."),
        *(
            g.share(f"{channel}_share", f"The value's mean share of their {channel} streams.")
            for channel in ("organic", "programmed")
        ),
        *with_interval(g.number("gap", "programmed_share less organic_share.", -1, 1)),
        g.number(
            "gap_at_least", "The gap at its lowest, whatever the unlabelled items are.", -1, 1
        ),
        g.number("gap_at_most", "The gap at its highest.", -1, 1),
        *(
            g.share(f"{channel}_coverage", f"Mean labelled share of their {channel} streams.")
            for channel in ("organic", "programmed")
        ),
        g.text(
            "withheld",
            "coverage: one channel has fewer labels, which could make or hide the gap. The answer "
            "then claims nothing.",
            "coverage",
        ).optional(),
    ),
    key=("attribute", "value"),
    rules=(large_enough("listeners"),),
)

RANKER_ATTRIBUTE_EXPOSURE = Table(
    "ranker_attribute_exposure",
    "ranker, attribute and value",
    "The share of a ranker's lists that goes to each value, beside the users' own songs.",
    (
        g.text("origin", "As in ranker_audit.", "input", "earspan"),
        g.text("ranker", "The ranker's name."),
        *(ATTRIBUTE, VALUE, *shares("entries")),
        g.share(
            "equal_share", "share, with a list cut short if its user has fewer songs."
        ).optional(),
        g.share("own_share", "The same for as many of the users' own songs.").optional(),
    ),
    key=("origin", "ranker", "attribute", "value"),
    rules=(INSIDE_BOUNDS,),
)
