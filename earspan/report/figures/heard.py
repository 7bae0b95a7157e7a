"""Whose music gets heard, and which new songs stick."""

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows, Spec
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.figures.study import INTERVALS


def _by_attribute(rows: Rows, *layers: Spec) -> list[Spec]:
    sizes = {name: len(c.having(rows, attribute=name)) for name in c.distinct(rows, "attribute")}
    return [
        c.panel(f"By {name}", *map(dict, layers), height=22 * size, attribute=name)
        for name, size in sizes.items()
    ]


def _shares(rows: Rows) -> Drawing:
    x, y = c.linear("share", "Share of plays", "~%"), c.category("value", grid=True)
    span = c.layer(
        "bar",
        {"opacity": 0.25, "size": 12},
        x=x | {"field": "share_at_least"},
        x2="share_at_most",
        y=y,
    )
    return Drawing(
        "A bar is wide where many plays have no label, since those could have any value.",
        _by_attribute(
            rows,
            c.keyed(span, "area", "Least and most of all plays", opacity=0.25),
            c.keyed(c.layer("point", x=x, y=y), "point", "Among plays with a label"),
        ),
    )


def _gaps(rows: Rows) -> Drawing:
    x = c.spanning(rows, "gap", "Programmed minus organic share,\nin percentage points")
    return Drawing(
        "To the right of zero, programmed listening has more of it than the same users choose.",
        _by_attribute(
            rows, c.reference("No gap", x=0), *c.estimates(x, c.category("value", grid=True))
        ),
    )


def _adoption(rows: Rows) -> Drawing:
    x = c.spanning(rows, "adopted", "New songs later\nplayed by choice", "~%")
    channels = c.series("level", c.distinct(rows, "level"))
    layers = c.estimates(x, c.category("source", grid=True), **channels)
    reading = "The further right, the more often a song that was found there sticks."
    return Drawing(reading, [c.panel(None, *layers, height=22 * len(rows))])


MOST_PLAYED = "Up to eight of the most played values of each attribute."
SHARES = Figure("attribute_shares", "Shares of listening", MOST_PLAYED, _shares)
GAPS = Figure(
    "attribute_gaps",
    "What programmed listening favours",
    f"{MOST_PLAYED} One whose gap missing labels could explain is left out. {INTERVALS}",
    _gaps,
)
ADOPTION = Figure(
    "adoption",
    "How often new songs stick",
    "Played organically, in a later session, within {diversity_adoption_days} days. Different "
    "people use different contexts, so only the finding above compares like with like.",
    _adoption,
)
