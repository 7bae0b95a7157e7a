"""Diversity of users and of tags: overall, by year, by month and by channel."""

from dataclasses import dataclass, replace

from earspan.sql import glossary as g
from earspan.sql.schema import Column, EveryRow, Table, conserved

WALK_RULES = (
    g.ORDERS_DESCEND,
    EveryRow(
        "nulls",
        "the walk's measures are all there or all NULL",
        " AND ".join(f"({column.name} IS NULL) = (volume IS NULL)" for column in g.DIVERSITY[1:]),
    ),
)


@dataclass(frozen=True)
class Slicing:
    """One way to cut the listening. Each slice is a graph of its own."""

    users: Table
    tags: Table


def _slicing(column: Column | None) -> Slicing:
    extra = (column,) if column else ()
    key = tuple(column.name for column in extra)
    users, tags = ("_".join([side, *key, "diversity"]) for side in ("user", "tag"))
    user_table = Table(
        users,
        " and ".join(["user", *key]),
        "How broadly each user listens. These are raw values: with fewer plays they look narrower.",
        (g.USER_ID, *extra, *g.LISTENER),
        key=("user_id", *key),
        references={"user_id": "interactions"},
        rules=(
            *WALK_RULES,
            EveryRow(
                "nulls",
                "exactly the users with tagged plays have a walk",
                "(herfindahl IS NOT NULL) = coalesce(tag_coverage > 0, false)",
            ),
            conserved(
                "plays are conserved from interactions",
                f"SELECT sum(plays) FROM {users}",
                "SELECT sum(plays) FROM events",
            ),
            conserved(
                "every user has a row",
                f"SELECT count(DISTINCT user_id) FROM {users}",
                "SELECT count(DISTINCT user_number) FROM events",
            ),
        ),
        summary={
            "median herfindahl": "median(herfindahl)",
            "median calibrated": "median(herfindahl_calibrated)",
            "median gs_score": "median(gs_score)",
        },
        partitioned_by=g.BY_PERIOD.get(column),
    )
    tag_table = Table(
        tags,
        " and ".join(["tag", *key]),
        "How broad each tag's audience is. A tag that nobody played has no row.",
        (g.TAG_KEY, g.TAG, *extra, *g.DIVERSITY),
        key=("tag_key", *key),
        references={"tag_key": "tag_vocabulary"},
        rules=(
            *WALK_RULES,
            conserved(
                "tags and users have the same total volume",
                f"SELECT sum(volume) FROM {tags}",
                f"SELECT sum(volume) FROM {users}",
            ),
        ),
        summary={
            "median herfindahl": "median(herfindahl)",
            "median calibrated": "median(herfindahl_calibrated)",
        },
        partitioned_by=g.BY_PERIOD.get(column),
    )
    return Slicing(user_table, tag_table)


OVERALL, BY_YEAR, BY_MONTH, BY_CHANNEL = map(_slicing, (None, g.YEAR, g.MONTH, g.CHANNEL))
USER_WEEK_DIVERSITY = replace(
    _slicing(g.WEEK).users,
    description="How broadly each user listens, in a log of under half a year (diversity.weeks). "
    "These are raw values: with fewer plays they look narrower.",
)
