"""Diversity at any order, and its calibration by rewiring."""

from earspan.sql import glossary as g
from earspan.sql.estimates import HILL_ORDER, with_interval
from earspan.sql.schema import Column, NoRows, Table, conserved

REWIRED = tuple(
    column.optional()
    for column in (
        g.number("expected", "Mean diversity when rewired; NULL if diversity.shuffles is 0.", 0),
        *with_interval(
            g.number("calibrated", "diversity / expected. Its interval is the shuffles' noise.", 0)
        ),
        g.share("share_rewired_narrower", "Share of shuffles that were narrower; ties count half."),
    )
)


def _profiles(side: str, node: Column) -> Table:
    name, hashed = f"{side}_profiles", f"hash({node.name})"
    before = "lag(diversity) OVER (PARTITION BY {} ORDER BY hill_order)"
    rises = f"QUALIFY diversity > (1 + 1e-9) * {before}".format
    return Table(
        name,
        f"{side} in the walk and order",
        "Diversity profiles. Where two profiles cross, neither is simply the broader.",
        (node, HILL_ORDER, g.number("diversity", "The Hill number of this order.", 1), *REWIRED),
        key=(node.name, "hill_order"),
        rules=(
            NoRows(
                "orders",
                "diversity never rises with the order",
                # Hashes first, which sort in a fraction of the time and memory of the ids.
                f"FROM {name} WHERE {hashed} IN (SELECT {hashed} FROM {name} {rises(hashed)}) "
                + rises(node.name),
            ),
            conserved(
                f"order 2 is the herfindahl of {side}_diversity",
                f"SELECT count(*) FROM {name} JOIN {side}_diversity USING ({node.name}) "
                "WHERE hill_order = 2 AND abs(diversity / herfindahl - 1) < 1e-9",
                f"SELECT count(herfindahl) FROM {side}_diversity",
            ),
        ),
        summary={"orders": "count(DISTINCT hill_order)"},
    )


USER_PROFILES = _profiles("user", g.USER_ID)
TAG_PROFILES = _profiles("tag", g.TAG_KEY)
