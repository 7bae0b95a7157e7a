"""Churn, conversion and inactivity against breadth."""

from earspan.answers.verdict import LEAST_COVERAGE
from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.figures.study import by
from earspan.report.wording import MEASURE_NAMES

AT_RISK = {
    "churn": "Subscribers who cancel",
    "conversion": "Free listeners who subscribe",
    "inactivity": "Listeners who stop",
}


def _rates(rows: Rows) -> Drawing | None:
    """With no line for all users together, which would mix breadth with activity."""
    if len(c.distinct(rows, "breadth")) < 2:
        return None
    breadth = f"Group by {MEASURE_NAMES[rows[0]['measure']]}\n(1 is narrowest)"
    x = c.category("breadth", breadth) | {"sort": "ascending"}
    names = sorted(c.distinct(rows, "activity"), key=int)
    groups = c.series("activity", names, "Activity group (1 plays least)")
    # Activity has an order, so its groups go from light to dark.
    groups["color"]["scale"]["range"] = [
        f"hsl(205, 80%, {72 - 42 * step / max(1, len(names) - 1):.0f}%)"
        for step in range(len(names))
    ]
    dodge = {"xOffset": {"field": "activity", "scale": {"domain": names}}}
    x["scale"] = {"paddingInner": 0.6, "paddingOuter": 0.2}
    panels = []
    for outcome in c.distinct(rows, "outcome"):
        y = c.linear("rate", AT_RISK[outcome], "~%")
        shared = {"x": x, "color": groups["color"], **dodge}
        span: c.Spec = {"y": y | {"field": "rate_low"}, "y2": "rate_high"}
        layers = (
            c.keyed(c.layer("rule", {"opacity": 0.5}, **shared, **span), "upright", c.INTERVAL),
            c.layer("line", **shared, y=y),
            c.layer("point", **shared, y=y, shape=groups["shape"]),
        )
        panels.append(c.panel(outcome.capitalize(), *layers, outcome=outcome))
    return Drawing(
        "Along a line, users listen about equally much. A flat line means no tie to breadth.",
        panels,
        columns=3,
    )


def _effects(rows: Rows) -> Drawing | None:
    rows = [row for row in rows if row["coverage"] >= LEAST_COVERAGE]
    if not rows:
        return None
    x = c.spanning(rows, "effect", "Broad minus narrow, in percentage points")
    ends = [*x["scale"]["domain"], *c.column(rows, "raw_effect")]
    x["scale"]["domain"] = [min(ends), max(ends)]
    y = c.category("outcome", grid=True)
    unadjusted = {"filled": False, "color": c.GREY, "size": 60, "yOffset": 9}
    raw = c.layer("point", unadjusted, x=x | {"field": "raw_effect"}, y=y)
    moved = max(abs(row["effect"] - row["raw_effect"]) for row in rows)
    return Drawing(
        f"Comparing users of like activity moves these differences by up to {moved:.1f} points.",
        [
            c.panel(
                by(measure),
                c.reference("No difference", x=0),
                c.keyed(raw, "ring", "Without allowing for activity", c.GREY),
                *c.estimates(x, y, "At like activity, with its 95% interval"),
                height=36 * len(c.having(rows, measure=measure)),
                measure=measure,
            )
            for measure in c.distinct(rows, "measure")
        ],
        rows=rows,
    )


OUTCOME_RATES = Figure(
    "outcome_rates",
    "Outcomes by breadth and activity",
    "Breadth and activity are measured before the outcome. A "
    "missing point had too few users. These are associations, not effects of breadth.",
    _rates,
)
OUTCOME_EFFECTS = Figure(
    "outcome_effects",
    "Outcomes of broad against narrow listeners",
    "The rate at the 90th percentile of breadth minus that at the 10th. Filled points, with 95% "
    "intervals that allow for leftover confounding, are adjusted for activity and tenure; hollow "
    "ones are not. A measure that covers under half of the plays is left out.",
    _effects,
)
