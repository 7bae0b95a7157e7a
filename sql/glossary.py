"""Columns and rules that mean the same in every table."""

from earspan.sql.schema import Column, descending


def text(name: str, description: str, *allowed: str) -> Column:
    return Column(name, "VARCHAR", description, allowed=allowed)


def count(name: str, description: str, low: int = 0) -> Column:
    return Column(name, "BIGINT", description, low=low)


def number(
    name: str, description: str, low: float | None = None, high: float | None = None
) -> Column:
    return Column(name, "DOUBLE", description, low=low, high=high)


def share(name: str, description: str) -> Column:
    return number(name, description, 0, 1)


def flag(name: str, description: str) -> Column:
    return Column(name, "BOOLEAN", description)


def decile(name: str, description: str) -> Column:
    return Column(name, "INTEGER", f"{description}: 1 is narrowest, 10 broadest.", low=1, high=10)


USER_ID = text("user_id", "The listener, as the source names them.")
ITEM_ID = text("item_id", "The song, artist or other item, as the source names it.")
TAG_KEY = text("tag_key", "The tag case-folded, with only its letters, marks and digits.")
TAG = text("tag", "The tag's commonest spelling.")
VECTOR = Column("vector", "DOUBLE[]", "The item's place in the embedding space.")
YEAR = Column("year", "INTEGER", "Calendar year in the project's time zone.")
MONTH = Column("month", "DATE", "First day of the month in the project's time zone.")
WEEK = Column("week", "DATE", "The week's Monday in the project's time zone.")
# For Table.partitioned_by.
BY_PERIOD: dict[Column | None, tuple[str, str]] = {
    YEAR: ("year", "make_date(year, 1, 1)"),
    MONTH: ("month", "month"),
    WEEK: ("week", "week"),
}
CONTEXT = text("context", "Where the stream was started, in lower case.").optional()
CHANNEL = text(
    "channel", "Who chose the item, from its context.", "organic", "programmed", "unknown"
)
EVENTS = count("events", "Rows of interactions, short plays included.")
PLAYS = count("plays", "Counted streams; a short play counts 0.")
USERS = count("users", "Number of users.")
FILE = text("file", "The input file; relative to the project folder if it is inside.")
TABLE_NAME = text("table_name", "The table.")

DIVERSITY = tuple(
    column.optional()
    for column in (
        count("volume", "For a user, plays times kept tags; for a tag, plays of its items.", 1),
        count("richness", "Order 0: how many tags (for a tag: users) the walk reaches.", 1),
        number("shannon", "Order 1: the exponential of the walk's entropy.", 1),
        number("herfindahl", "Order 2: 1 / the sum of squared probabilities. High is broad.", 1),
        number("berger_parker", "Order infinity: 1 / the largest probability.", 1),
        number("herfindahl_expected", "Herfindahl diversity with links rewired at random.", 1),
        number(
            "herfindahl_calibrated",
            "herfindahl / herfindahl_expected. It is not centred on 1 where all users are alike.",
            0,
        ),
    )
)

LISTENER = (
    PLAYS,
    *DIVERSITY,
    *(
        column.optional()
        for column in (
            share("tag_coverage", "Share of plays on items with a kept tag."),
            number("gs_score", "Mean cosine of plays to the user's centre. High is narrow.", -1, 1),
            share("vector_coverage", "Share of plays on items with a vector."),
            number(
                "diversity_percentile",
                "Rank by gs_score among users of like activity: 0 is narrowest, 100 broadest.",
                0,
                100,
            ),
            number("item_entropy", "Entropy of the user's plays over items, in bits.", 0),
            share("item_gini", "Gini coefficient of plays over the items that the user played."),
        )
    ),
)

ORDERS_DESCEND = descending("orders", "richness", "shannon", "herfindahl", "berger_parker")

# Those that people query most, which come first wherever tables are listed.
MAIN_TABLES = (
    *("answers", "analyses", "interactions", "user_diversity", "user_month_diversity"),
    *("tag_diversity", "channel_gap", "attribute_exposure", "adoption", "stability_by_lag"),
    *("outcome_effects", "experiment_effects"),
)
