"""Degrees, and users' diversity against how much they listen."""

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows, Spec
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.figures.users import ORDERS, TAGS_AXIS

DEGREES = {
    "user plays": "Plays per user",
    "user items": "Items per user",
    "user volume": "Volume per user",
    "item plays": "Plays per item",
    "item users": "Listeners per item",
    "item tags": "Tags per item",
    "tag items": "Items per tag",
    "tag volume": "Plays per tag",
}
MODELS = {
    "herfindahl": "Observed",
    "baseline": "Baseline",
    "song_uniform": "Song-uniform",
    "tag_related": "Tag-related",
    "user_dependent": "User-dependent",
}
VERDICTS = {
    "knee": "it bends down at a volume of {knee:,.0f} (95% interval "
    "{knee_low:,.0f} to {knee_high:,.0f})",
    "knee not located": "it flattens, but the data do not say from where",
    "explained by sampling": "small samples and replays explain the bend",
    "no knee": "no bend was found",
    "too little data": "these data cannot show whether it bends",
}
VOLUME_AXIS = "Volume (plays times tags per song)"
VOLUME = "Users are grouped by volume, ten groups to a factor of ten."


def _degrees(rows: Rows) -> Drawing | None:
    panels = []
    for degree, title in DEGREES.items():
        if len(own := c.having(rows, degree=degree)) > 1:
            x = c.log("at_least", title, c.column(own, "at_least"))
            shares = [1, *c.column(own, "share")]
            y = c.log("share", f"{degree.split()[0].title()}s with this or more", shares, "~p")
            panels.append(c.panel(None, *c.curves(x, y), height=160, degree=degree))
    if not panels:
        return None
    tail = min(c.having(rows, degree="item plays"), key=lambda row: abs(row["share"] - 0.1))
    return Drawing(
        f"{tail['share']:.0%} of items have {tail['at_least']:,} plays or more; a long, straight "
        "tail means that a few take most.",
        panels,
        columns=3,
    )


def _volume(rows: Rows) -> Spec:
    return c.log("volume", VOLUME_AXIS, c.column(rows, "volume"))


def _saturation(rows: Rows) -> Drawing | None:
    if len(rows) < 2:
        return None
    first, last = rows[0], rows[-1]
    knee = c.column([first], "knee")
    x = c.log("volume", VOLUME_AXIS, [*c.column(rows, "volume"), *knee])
    y = c.linear("mean", TAGS_AXIS)
    layers = [*c.bands(x, y, (5, 95), (30, 70)), *c.curves(x, y, label="The mean of users")]
    layers += [c.reference("Where the curve bends", x=at) for at in knee]
    return Drawing(
        f"Mean diversity goes from {first['mean']:.1f} to {last['mean']:.1f} tags over the volumes "
        f"shown; among all users, {VERDICTS[first['verdict']].format(**first)}.",
        [c.panel(None, *layers, height=260)],
    )


def _lines(rows: Rows, names: dict[str, str], reading: str) -> Drawing | None:
    if len(c.distinct(rows, "volume")) < 2:
        return None
    shown = ("volume", "users", "mean")
    named = [{"series": names[row["measure"]]} | {n: row[n] for n in shown} for row in rows]
    y = c.log("mean", TAGS_AXIS, c.column(rows, "mean"))
    lines = c.curves(_volume(rows), y, c.series("series", names.values(), Observed=c.INK))
    return Drawing(reading, [c.panel(None, *lines, height=300)], rows=named)


def _in_fullest_bin(rows: Rows) -> tuple[float, dict[str, float]]:
    volume = max(rows, key=lambda row: row["users"])["volume"]
    means = {row["measure"]: row["mean"] for row in c.having(rows, volume=volume)}
    # A bin spans a quarter of its volume, so more digits would say nothing.
    return float(f"{volume:.2g}"), means


def _null_models(rows: Rows) -> Drawing | None:
    volume, means = _in_fullest_bin(rows)
    expected = ", ".join(
        f"{means[model]:,.1f} ({name.lower()})"
        for model, name in MODELS.items()
        if model in means.keys() - {"herfindahl"}
    )
    reading = (
        f"At the commonest volume, about {volume:,.0f}, users reach {means['herfindahl']:,.1f} "
        f"tags, where the models expect {expected}."
    )
    return _lines(rows, MODELS, reading)


def _four_orders(rows: Rows) -> Drawing | None:
    volume, means = _in_fullest_bin(rows)
    reading = (
        f"At the commonest volume, about {volume:,.0f}, users reach {means['richness']:,.0f} tags, "
        f"but only {means['berger_parker']:,.1f} by the share of their largest one."
    )
    return _lines(rows, ORDERS, reading)


DEGREE_DISTRIBUTIONS = Figure(
    "degrees",
    "Degree distributions",
    "Of the graph that the walks cross: users, their tagged items, and the kept tags. Both axes "
    "are logarithmic. A degree that hardly varies has no panel.",
    _degrees,
    variables={"degrees": list(DEGREES)},
)
SATURATION = Figure(
    "saturation",
    "Does more listening mean broader listening?",
    f"Herfindahl diversity. {VOLUME}",
    _saturation,
    "volume_curves",
    {"measures": ["herfindahl"]},
)
NULL_MODELS = Figure(
    "null_models",
    "Observed diversity against four null models",
    "Each model knows more than the one before: a user's volume; their items' shares; how common "
    f"each tag is; and ties between their items, which are fitted. {VOLUME}",
    _null_models,
    "volume_curves",
    {"measures": list(MODELS)},
)
FOUR_ORDERS = Figure(
    "four_orders",
    "The four orders against volume",
    f"Both axes are logarithmic. {VOLUME}",
    _four_orders,
    "volume_curves",
    {"measures": list(ORDERS)},
)
