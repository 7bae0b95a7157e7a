"""Stability and change."""

from datetime import date

from earspan.answers.stability import when
from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.figures.study import GROUPS, INTERVALS, by, by_source, heat_maps
from earspan.report.wording import MEASURE_NAMES


def _stability(rows: Rows) -> Drawing:
    first = rows[0]
    year = first["year"]
    return Drawing(
        "Users in the outlined cells kept their place, and noise alone moves some. The rank "
        f"correlation by {MEASURE_NAMES[first['measure']]} is {first['_spearman']:.2f}"
        + ("." if first["_complete"] else ", and a year is incomplete."),
        heat_maps(
            rows,
            ("earlier", f"Breadth in {year}"),
            ("later", f"Breadth in {year + 1}"),
            "Share of the column's users",
        ),
    )


def _shifts(rows: Rows) -> Drawing:
    began = date.fromisoformat((first := rows[0])["first_day"])
    periods = when({"grain": first["grain"], "first_day": began, "complete": first["_complete"]})
    return Drawing(
        f"To the right, a source's share grew more from {periods} among users who broadened than "
        "among those who narrowed.",
        by_source(
            rows,
            c.spanning(rows, "log_odds_ratio", "Log odds ratio"),
            0,
            "The same change in both groups",
        ),
    )


def _by_lag(rows: Rows) -> Drawing:
    y = c.linear("spearman", "Rank correlation\n(1: everyone keeps their place)", domainMax=1)
    panels = []
    for grain, measure in dict.fromkeys((row["grain"], row["measure"]) for row in rows):
        lags = c.column(c.having(rows, grain=grain), "lag")
        x = c.linear(
            "lag", f"{grain.capitalize()}s apart", "d", domain=[0, max(lags) + 1], nice=False
        )
        x["axis"] |= {"values": [*range(0, max(lags) + 1, 1 + max(lags) // 8)]}
        span = c.layer("rule", x=x, y=y | {"field": "spearman_low"}, y2="spearman_high")
        ceiling = c.layer(
            "point", {"filled": False, "color": c.ORANGE}, x=x, y=y | {"field": "reliability"}
        )
        layers = [
            c.keyed(span, "upright", "Observed, with its 95% interval"),
            c.layer("point", x=x, y=y),
        ]
        if c.column(c.having(rows, grain=grain, measure=measure), "reliability"):
            layers.append(c.keyed(ceiling, "ring", "If nobody's breadth changed", c.ORANGE))
        panels.append(c.panel(by(measure), *layers, height=190, grain=grain, measure=measure))
    return Drawing(
        "How well users keep their rank in breadth. Noise alone holds it below 1.", panels
    )


BY_LAG = Figure(
    "stability_by_lag",
    "Breadth over weeks and months",
    "Each point is the mean over pairs of periods. Telling change from noise takes users with four "
    "listening days in both.",
    _by_lag,
)
STABILITY = Figure(
    "stability",
    "Breadth from one year to the next",
    f"The latest pair of years with enough users, and a complete one if there is any. {GROUPS}",
    _stability,
)
SHIFTS = Figure(
    "shifts",
    "Through what do people broaden?",
    "The groups are the quarters of users whose breadth rose and fell most. It is drawn only where "
    f"breadth changed more than noise explains. {INTERVALS}",
    _shifts,
)
