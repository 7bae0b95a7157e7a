"""How breadth is spread over users."""

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows, Spec
from earspan.report.figures.figure import Drawing, Figure

ORDERS = {
    "richness": "Richness (order 0)",
    "shannon": "Shannon (order 1)",
    "herfindahl": "Herfindahl (order 2)",
    "berger_parker": "Berger-Parker (order ∞)",
}
GS_AXIS = "GS-score (higher is narrower)"
TAGS_AXIS = "Effective number of tags\n(higher is broader)"
TAILS = (
    "Users with fewer than {comparisons_min_streams} plays that can be scored are left out. A wide "
    "bar pools small bins, at their mean height. The outermost 0.5% of users at each end count in "
    "the end bars."
)
BY_TAGS, BY_VECTORS = ({"coverage": column} for column in ("tag_coverage", "vector_coverage"))


def _histogram(title: str | None, axis: str, measure: str) -> Spec:
    x: Spec = c.linear("bin_from", axis, zero=False, nice=False) | {"bin": "binned"}
    x["axis"] |= {"labelSeparation": 6, "labelFlush": False}
    y = c.linear("_height", "Share of users", "~%")
    bars = c.layer("bar", x=x, x2="bin_to", y=y)
    return c.panel(title, bars, height=170, measure=measure)


def _orders(rows: Rows) -> Drawing:
    medians = {row["measure"]: row["_median"] for row in rows}
    measures = [name for name in ORDERS if name in medians]
    listed = ", ".join(f"{medians[name]:,.1f} ({ORDERS[name].split()[0]})" for name in measures)
    return Drawing(
        f"The median user's effective number of tags is {listed}.",
        [_histogram(ORDERS[name], TAGS_AXIS, name) for name in measures],
    )


def _gs_scores(rows: Rows) -> Drawing:
    return Drawing(
        f"The median GS-score is {rows[0]['_median']:.2f}; higher scores are narrower.",
        [_histogram(None, GS_AXIS, "gs_score")],
    )


def _spread(x: Spec, y: Spec) -> tuple[Spec, ...]:
    return *c.bands(x, y, (10, 90), (25, 75)), *c.curves(x, y, label="The median user")


def _by_activity(rows: Rows) -> Drawing | None:
    if len(rows) < 2:
        return None
    x = c.log("group_median", "Plays (median of the group)", c.column(rows, "group_median"))
    return Drawing(
        f"The median GS-score is {rows[0]['median']:.2f} among those who play least, and "
        f"{rows[-1]['median']:.2f} among those who play most.",
        [c.panel(None, *_spread(x, c.linear("median", GS_AXIS, zero=False)), height=260)],
    )


def _richness(rows: Rows) -> Drawing | None:
    if len(rows) < 2:
        return None
    x = c.linear("group_median", "Richness, in tags (median of the group)", zero=False)
    y = c.linear("median", "Berger-Parker diversity, in tags\n(higher is broader)")
    first, last = rows[0], rows[-1]
    return Drawing(
        f"As richness goes from {first['group_median']:,.0f} to {last['group_median']:,.0f} tags, "
        f"median Berger-Parker diversity goes from {first['median']:.1f} to {last['median']:.1f}.",
        [c.panel(None, *_spread(x, y), height=260)],
    )


USER_ORDERS = Figure(
    "user_orders",
    "Users' tag diversity at four orders",
    f"Higher orders give rare tags less weight. {TAILS}",
    _orders,
    "histograms",
    {"measures": list(ORDERS), **BY_TAGS},
)
GS_SCORES = Figure(
    "gs_scores",
    "Users' GS-scores",
    f"The GS-score is the mean cosine between a user's plays and their centre. {TAILS}",
    _gs_scores,
    "histograms",
    {"measures": ["gs_score"], **BY_VECTORS},
)
GS_BY_ACTIVITY = Figure(
    "gs_by_activity",
    "GS-score by activity",
    "Users are in groups of about equal size. Few plays make a score look narrow, "
    "so it falls with activity even where all users are alike.",
    _by_activity,
    "quantile_bands",
    {"across": "plays", "measure": "gs_score", **BY_VECTORS},
)
USER_RICHNESS = Figure(
    "user_richness",
    "Richness against Berger-Parker, for users",
    "Richness counts every tag reached; Berger-Parker is 1 / the largest tag's share. Both grow "
    "with plays.",
    _richness,
    "quantile_bands",
    {"across": "richness", "measure": "berger_parker", **BY_TAGS},
)
