"""The experiment table."""

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows
from earspan.report.figures.figure import Drawing, Figure

METRIC_NAMES = {
    "streams": "streams",
    "skips": "skips",
    "diversity": "diversity by vectors",
    "tag_diversity": "effective number of tags",
}


def _table(rows: Rows) -> Drawing:
    several = len(c.distinct(rows, "experiment")) > 1
    for row in rows:
        lines = [f"{row['experiment']}:"] * several + [row["treatment"], f"over {row['control']}"]
        row["_pair"] = "\n".join(lines + ["(see caveat)"] * bool(row["caveat"]))
    pairs, segments = c.distinct(rows, "_pair"), sorted(c.distinct(rows, "segment"))
    y = c.category("_pair", labelExpr="split(datum.value, '\\n')", labelBaseline="bottom")
    y["scale"] = {"domain": pairs, "paddingInner": 0.25}
    offset = {"field": "segment", "scale": {"domain": segments}}
    channels = c.segments(segments) | {"yOffset": offset}
    number = {"field": "lift", "type": "quantitative", "format": "+.1%"}
    figures = c.layer(
        "text", {"align": "left", "dx": 8}, x={"value": "width"}, y=y, yOffset=offset, text=number
    )
    panels = [
        c.panel(
            name.capitalize(),
            c.reference(x=0),
            *c.estimates(c.spanning(own, "lift", "Lift", "~%"), y, **channels),
            figures,
            height=64 * len(pairs),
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
    "before the experiment. Lines are 95% intervals, with no allowance for looking at many. The "
    "table experiment_effects has every experiment and pair of arms.",
    _table,
)
