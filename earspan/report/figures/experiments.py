"""The experiment table."""

from typing import Any

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows
from earspan.report.figures.figure import Drawing, Figure

METRIC_NAMES = {
    "streams": "streams",
    "skips": "skips",
    "diversity": "diversity by vectors",
    "tag_diversity": "effective number of tags",
    "organic_streams": "organic streams",
    "organic_tag_diversity": "effective tags in organic listening",
    **{
        f"all_{level}s": f"effective {level}s of a whole arm" for level in ("artist", "item", "tag")
    },
}


def _pairs(rows: Rows) -> list[str]:
    """Gives each row its label."""
    several = len(c.distinct(rows, "experiment")) > 1
    for row in rows:
        lines = [f"{row['experiment']}:"] * several + [row["treatment"], f"over {row['control']}"]
        row["_pair"] = "\n".join(lines + ["(see caveat)"] * bool(row["caveat"]))
    return c.distinct(rows, "_pair")


def _table(rows: Rows) -> Drawing:
    pairs, segments = _pairs(rows), sorted(c.distinct(rows, "segment"))
    y = c.category("_pair", labelExpr="split(datum.value, '\\n')", labelBaseline="bottom")
    y["scale"] = {"domain": pairs, "paddingInner": 0.25}
    offset = {"field": "segment", "scale": {"domain": segments}}
    channels: dict[str, Any] = {}
    if len(segments) > 1:
        channels = c.segments(segments) | {"yOffset": offset}
    number = {"field": "lift", "type": "quantitative", "format": "+.1%"}
    figures = c.layer(
        "text", {"align": "left", "dx": 8}, x={"value": "width"}, y=y, yOffset=offset, text=number
    )
    panels = [
        c.panel(
            name.capitalize(),
            c.reference("No change", x=0),
            *c.estimates(
                c.spanning(own, "lift", "Change against the control", "~%"), y, **channels
            ),
            figures,
            height=(34 + 10 * len(segments)) * len(pairs),
            metric=metric,
        )
        for metric, name in METRIC_NAMES.items()
        if (own := c.having(rows, metric=metric))
    ]
    doubts = " Read the caveats among the findings first." * bool(c.column(rows, "caveat"))
    return Drawing(
        f"To the right of zero, the treatment's mean is the higher.{doubts}",
        panels,
    )


EXPERIMENTS = Figure(
    "experiments",
    "Experiments: lifts for generalists and specialists",
    "A lift is the treatment's mean over the control's, minus one. Segments come from the days "
    "before the experiment. The intervals make no allowance for looking at many. The "
    "table experiment_effects has every experiment and pair of arms.",
    _table,
)
BEYOND = Figure(
    "experiments_beyond",
    "Experiments: organic listening, and each arm as a whole",
    "A change in organic listening has spilled over from the treatment. An arm's diversity is 1 "
    "over the chance that streams of two of its users meet, so its size does not matter.",
    _table,
)
