"""How broad each tag's audience is."""

import statistics

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows, Spec
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.figures.labels import labels
from earspan.report.figures.volume import MODELS

KINDS = ("style", "generic", "mixed", "unlabelled")
RAW, CALIBRATED = (
    "Effective number of listeners\n(higher is broader)",
    "Listeners, over those of random links\n(higher is broader)",
)
OF_KINDS = "The default kinds of tag are model-labelled."
NO_TEST = (
    "Even where all users are alike, the ratio is not centred on 1, differs between tags and can "
    "slope with volume."
)
POPULAR = 25


def _kinds(rows: Rows) -> Spec:
    present = c.distinct(rows, "kind")
    if len(present) == 1:
        return {}
    colours = dict(zip(KINDS, (*c.COLOURS[:3], c.GREY), strict=True))
    return c.series("kind", [kind for kind in KINDS if kind in present], "Kind of tag", **colours)


def _scatter(title: str | None, rows: Rows, x: Spec, y: Spec, height: int) -> Spec:
    faint = {"condition": {"test": "datum.kind == 'unlabelled'", "value": 0.35}, "value": 0.9}
    kinds = _kinds(rows)
    style = {"size": 32, "opacity": 0.6}
    points = c.layer("point", style, x=x, y=y, **kinds, **({"opacity": faint} if kinds else {}))
    points = c.keyed(
        points, "point", "One tag. A ring marks one that is named", c.GREY if kinds else c.BLUE
    )
    return c.panel(title, points, *labels(rows, "tag", x, y, height), height=height)


def _axis(rows: Rows, field: str, title: str) -> Spec:
    return c.log(field, title, c.column(rows, field))


def _only(rows: Rows, *names: str) -> Rows:
    return [{name: row[name] for name in ("tag", "kind", "users", *names)} for row in rows]


def _against_volume(rows: Rows) -> Drawing:
    """The popular tags come first, so they get labels; drawn last, they lie on top."""
    x = _axis(rows, "volume", "Plays of the tag's items")
    return Drawing(
        "The higher a tag lies, the more evenly its listening is spread over many people.",
        [
            _scatter("Raw", rows, x, _axis(rows, "herfindahl", RAW), 320),
            _scatter("Calibrated", rows, x, _axis(rows, "calibrated", CALIBRATED), 320),
        ],
        rows=_only(rows[::-1], "volume", "herfindahl", "calibrated"),
    )


def _popular(rows: Rows) -> Drawing:
    shown = sorted(rows[:POPULAR], key=lambda row: -row["calibrated"])
    y, height = c.category("tag", grid=True), 17 * len(shown)
    audiences = c.column(shown, "herfindahl")
    return Drawing(
        f"These tags have from {min(audiences):,.1f} to {max(audiences):,.1f} effective listeners, "
        "and are in the order of their calibrated values.",
        [
            c.panel(title, c.layer("point", {"size": 70}, x=x, y=y, **_kinds(shown)), height=height)
            for title, x in (
                ("Raw", c.linear("herfindahl", RAW)),
                ("Calibrated", c.linear("calibrated", CALIBRATED)),
            )
        ],
        rows=_only(shown, "volume", "herfindahl", "calibrated"),
    )


def _richness(rows: Rows) -> Drawing:
    x = _axis(rows, "users", "Richness: listeners reached")
    y = _axis(rows, "berger_parker", "Berger-Parker diversity, in listeners\n(higher is broader)")
    return Drawing(
        "The lower a tag lies, the larger the share of its heaviest listener.",
        [_scatter(None, rows, x, y, 320)],
        rows=_only(rows[::-1], "berger_parker"),
    )


def _null_models(rows: Rows) -> Drawing:
    models = [model for model in list(MODELS)[1:] if len(c.column(rows, model)) == len(rows)]
    x = _axis(rows, "volume", "Plays of the tag's items")
    dots, title = {"size": 16, "opacity": 0.45}, "Observed over model\n(higher is broader)"
    return Drawing(
        f"Each panel divides the audience diversity of {len(rows):,} tags by that of a model.",
        [
            c.panel(
                MODELS[model],
                c.keyed(
                    c.layer("point", dots, x=x, y=_axis(rows, model, title)), "point", "One tag"
                ),
                height=170,
            )
            for model in models
        ],
    )


def _distribution(rows: Rows) -> Drawing:
    values = c.column(rows, "herfindahl")
    x = c.linear("herfindahl", RAW) | {"bin": {"maxbins": 30}}
    y = {"aggregate": "count", "type": "quantitative", "title": "Tags", "axis": {"tickCount": 5}}
    bars = c.layer("bar", x=x, y=y)
    count = {"aggregate": "count", "title": "Tags"}
    bars["encoding"]["tooltip"] = [{key: x[key] for key in ("field", "bin", "title")}, count]
    return Drawing(
        f"Among these {len(rows):,} tags, the median audience is {statistics.median(values):,.1f} "
        f"effective listeners, and the mean {statistics.fmean(values):,.1f}.",
        [c.panel(None, bars, height=170)],
        rows=_only(rows, "herfindahl"),
    )


TAGS_BY_VOLUME = Figure(
    "tags_by_volume",
    "The diversity of tags' audiences against volume",
    "Calibration divides Herfindahl diversity by what it would be with listeners' links rewired "
    f"at random. {NO_TEST} All axes are logarithmic. {OF_KINDS}",
    _against_volume,
    "tags",
)
POPULAR_TAGS = Figure(
    "popular_tags",
    "Popular tags, raw and calibrated",
    f"Up to {POPULAR} tags on the most items, those with a kind first. Calibration divides by the "
    f"diversity of rewired links. {NO_TEST} {OF_KINDS}",
    _popular,
    "tags",
)
TAG_AUDIENCES = Figure(
    "tag_audiences",
    "How audience diversity is spread over tags",
    "Herfindahl diversity of a walk from the tag to its listeners.",
    _distribution,
    "tags",
)
TAG_RICHNESS = Figure(
    "tag_richness",
    "Richness against Berger-Parker, for tags",
    f"Berger-Parker is 1 / the largest listener's share. Both axes are logarithmic. {OF_KINDS}",
    _richness,
    "tags",
)
TAG_NULL_MODELS = Figure(
    "tag_null_models",
    "Tags calibrated under each null model",
    f"{NO_TEST} All axes are logarithmic.",
    _null_models,
)
