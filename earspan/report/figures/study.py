"""Channels, and the charts that the figures on change share with them."""

from itertools import product

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows, Spec
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.wording import MEASURE_NAMES

GROUPS = "Groups are tenths, or fifths or halves where there are few users."
EMPTY = "#eeeeee"


def heat_maps(rows: Rows, x: tuple[str, str], y: tuple[str, str], shade: str) -> list[Spec]:
    panels = []
    top = max(c.column(rows, "share"))
    scale = {"range": ["#e3f0f8", "#003f66"], "domain": [0, top], "interpolate": "lab"}
    colour = {"field": "share", "type": "quantitative", "title": shade, "scale": scale}
    colour["legend"] = {"format": "~%", "gradientLength": 180, "tickCount": 4}
    ink = {"condition": {"test": f"datum.share > {top / 2}", "value": "white"}, "value": c.INK}
    for measure in c.distinct(rows, "measure"):
        groups = list(range(1, c.having(rows, measure=measure)[0]["_groups"] + 1))
        ends = f"(1 is the narrowest group, {groups[-1]} the broadest)"
        at = {
            "x": c.category(x[0], f"{x[1]}\n{ends}") | {"scale": {"domain": groups}},
            "y": c.category(y[0], f"{y[1]}\n{ends}") | {"scale": {"domain": groups[::-1]}},
        }
        grid = [{x[0]: across, y[0]: up} for across, up in product(groups, groups)]
        number = {"field": "share", "type": "quantitative", "format": ".0%"}
        empty = c.layer("rect", {"color": EMPTY, "stroke": "white"}, **at)
        same = c.layer("rect", {"filled": False, "stroke": c.ORANGE, "strokeWidth": 1.5}, **at)
        diagonal = [cell for cell in grid if len({*cell.values()}) == 1]
        layers = (
            c.keyed(empty, "area", "Empty, or too few users to show", "#dddddd")
            | {"data": {"values": grid}},
            c.layer("rect", {"stroke": "white"}, **at, color=colour),
            c.keyed(same, "frame", "In the same group on both axes", c.ORANGE)
            | {"data": {"values": diagonal}},
            c.layer("text", {"fontSize": 10}, **at, text=number, color=ink),
        )
        panels.append(c.panel(by(measure), *layers, height=280, measure=measure))
    return panels


def by(measure: str) -> str:
    return f"By {MEASURE_NAMES[measure]}"


def _channels(rows: Rows) -> Drawing:
    return Drawing(
        "Below the outlined cells, a user's organic listening is the broader. Above them, their "
        "programmed listening is.",
        heat_maps(
            rows,
            ("organic", "Breadth of organic listening"),
            ("programmed", "Breadth of programmed listening"),
            "Share of users",
        ),
    )


def by_source(rows: Rows, x: Spec, none: float, no_gap: str) -> list[Spec]:
    y = c.category("source", grid=True)
    levels = c.distinct(rows, "level")
    channels = c.series("level", levels) if len(levels) > 1 else {}
    return [
        c.panel(
            by(measure),
            c.reference(no_gap, x=none),
            *c.estimates(x, y, **channels),
            height=22 * len(c.having(rows, measure=measure)),
            measure=measure,
        )
        for measure in c.distinct(rows, "measure")
    ]


def _contexts(rows: Rows) -> Drawing:
    x = c.linear("share", "Users for whom it is\nnarrower than organic", "~%", domain=[0, 1])
    return Drawing(
        "To the right of one half, a context is narrower than organic listening for most users.",
        by_source(rows, x, 0.5, "As broad as organic listening"),
    )


INTERVALS = "The intervals make no allowance for looking at many."
CHANNELS = Figure(
    "channels",
    "Each user's organic against their programmed listening",
    f"One stream from each of as many days, with both channels on one scale. {GROUPS}",
    _channels,
)
CONTEXTS = Figure(
    "contexts",
    "Which contexts are narrow?",
    "Each context against the same users' other organic listening, on as many days. One "
    f"half is no gap. {INTERVALS}",
    _contexts,
)
