"""Accuracy against diversity, and the audit of lists."""

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.figures.labels import labels
from earspan.report.figures.study import INTERVALS, by
from earspan.report.figures.users import GS_AXIS

HEIGHT = 260


def _curve(rows: Rows) -> Drawing | None:
    complete = [m for m in ("herfindahl", "gs_score") if c.column(rows, m)]
    if not complete:
        return None
    measure = complete[0]
    rows = [row | {"_fixed": row["trade_off"] is None} for row in rows if row[measure] is not None]
    title = GS_AXIS if measure == "gs_score" else "Effective tags in a list\n(higher is broader)"
    x = c.bounded(measure, title, c.column(rows, measure))
    y = c.bounded(
        "ndcg", "NDCG (higher is more accurate)", [0, *c.column(rows, "ndcg", "ndcg_high")]
    )
    y["scale"]["domain"][0] = 0
    rerankers = c.distinct(c.having(rows, _fixed=False), "ranker")
    traced = c.series("ranker", rerankers, "Re-ranked, with ever more weight on diversity")
    panels = []
    for segment in c.distinct(rows, "segment"):
        lines = (
            c.layer("line", x=x, y=y, color=traced["color"], order="trade_off"),
            c.layer("point", {"size": 30}, x=x, y=y, **traced),
        )
        span = {"y": y | {"field": "ndcg_low"}}
        spans = c.layer("rule", {"color": c.INK}, x=x, y2="ndcg_high", **span)
        fixed = (
            c.keyed(spans, "upright", "A ranker, with its 95% interval", c.INK),
            c.layer("point", {"color": c.INK}, x=x, y=y),
        )
        own = sorted(c.having(rows, segment=segment), key=lambda row: not row["_fixed"])
        layers = (
            *(c.where(part, _fixed=False) for part in lines if rerankers),
            *(c.where(part, _fixed=True) for part in fixed),
            *labels(own, "ranker", x, y, HEIGHT, among=sum(c.column(own, "_fixed"))),
        )
        heading = "All users" if segment == "all" else segment.capitalize()
        panels.append(c.panel(heading, *layers, height=HEIGHT, segment=segment))
    best = max(c.having(rows, segment=rows[0]["segment"]), key=lambda row: row["ndcg"])
    return Drawing(
        f"Higher is more accurate, and {'left' if measure == 'gs_score' else 'right'} is broader; "
        f"the best NDCG for {rows[0]['segment'].replace('all', 'all users')} is "
        f"{best['ndcg']:.3f}.",
        panels,
        columns=3,
        rows=rows,
    )


def _audit(rows: Rows) -> Drawing:
    y = c.category("ranker", grid=True)
    panels = []
    for measure in c.distinct(rows, "measure"):
        own = c.having(rows, measure=measure)
        if measure == "popularity":
            title, none = "Popularity bias", 0.0
            x = c.spanning(own, "share", "Listeners of listed songs,\nagainst own songs", "~%")
        else:
            title, none = by(measure), 0.5
            x = c.linear("share", "Users whose list\nis narrower", "~%", domain=[0, 1])
        layers = c.reference("As the users' own songs", x=none), *c.estimates(x, y)
        panels.append(c.panel(title, *layers, height=24 * len(own), measure=measure))
    first = c.having(rows, measure=rows[0]["measure"])
    reading = "Right of the dashed line, lists are more popular than users' own songs."
    if first[0]["measure"] != "popularity":
        narrower = sum(low > 0.5 for low in c.column(first, "share_low"))
        reading = (
            f"{by(first[0]['measure'])}, most users' lists are clearly narrower than their own "
            f"listening for {narrower} of {len(first)} rankers."
        )
    return Drawing(reading, panels)


CURVE = Figure(
    "ranker_curve",
    "Accuracy against diversity",
    "On held-out listening. Each coloured curve re-ranks the learned ranker's songs, with more "
    "weight on diversity at each point.",
    _curve,
)
AUDIT = Figure(
    "audit",
    "Recommendations against people's own listening",
    f"Each list is set beside as many of its user's own songs. {INTERVALS}",
    _audit,
)
