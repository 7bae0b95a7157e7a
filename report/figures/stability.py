"""Stability and change."""

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.figures.study import GROUPS, INTERVALS, by_source, clear_of, heat_maps
from earspan.report.wording import MEASURE_NAMES


def _stability(rows: Rows) -> Drawing:
    first = rows[0]
    year = first["year"]
    return Drawing(
        "Users on the diagonal kept their place; the rank correlation by "
        f"{MEASURE_NAMES[first['measure']]} is {first['_spearman']:.2f}"
        + ("." if first["_complete"] else ", and a year is incomplete."),
        heat_maps(
            rows,
            ("earlier", f"Breadth in {year}"),
            ("later", f"Breadth in {year + 1}"),
            "Share of the column's users",
        ),
    )


def _shifts(rows: Rows) -> Drawing:
    above, below, count = clear_of(rows, "log_odds_ratio", 0)
    year = rows[0]["year"]
    return Drawing(
        f"From {year} to {year + 1}, users who broadened by {MEASURE_NAMES[rows[0]['measure']]} "
        f"moved clearly towards {above} of {count} contexts and away from {below}, against users "
        "who narrowed" + ("." if rows[0]["_complete"] else "; a year is incomplete."),
        by_source(rows, c.spanning(rows, "log_odds_ratio", "Log odds ratio"), 0),
    )


STABILITY = Figure(
    "stability",
    "Breadth from one year to the next",
    f"The latest pair of complete years, or else the pair with most users. {GROUPS}",
    _stability,
)
SHIFTS = Figure(
    "shifts",
    "Through what do people broaden?",
    "To the right, a source's share grew more among the quarter of users who broadened most than "
    f"among the quarter who narrowed most. {INTERVALS}",
    _shifts,
)
