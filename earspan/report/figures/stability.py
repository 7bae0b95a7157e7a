"""Stability and change."""

from datetime import date

from earspan.answers.stability import when
from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.figures.study import GROUPS, INTERVALS, by_source, heat_maps
from earspan.report.wording import MEASURE_NAMES


def _stability(rows: Rows) -> Drawing:
    first = rows[0]
    year = first["year"]
    return Drawing(
        "Users on the diagonal kept their place, and noise alone moves some off it; the rank "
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
        by_source(rows, c.spanning(rows, "log_odds_ratio", "Log odds ratio"), 0),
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
