"""One person's listening."""

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows, Spec
from earspan.report.figures.figure import Drawing, Figure, rank_correlation

FATES = {"first_listen": "First listen", "return": "Back after a while", "repeat": "Recent repeat"}
FEWEST_MONTHS = 12


def _month() -> Spec:
    axis = {"tickCount": 5, "grid": False}
    scale = {"type": "utc"}
    return {"field": "_month", "type": "temporal", "title": "Month", "axis": axis, "scale": scale}


def _year() -> Spec:
    return c.category("year", "Year", labelOverlap=True, labelSeparation=6) | {"sort": "ascending"}


def _axis(level: str) -> str:
    return f"Effective number of {level}s\n(higher is broader)"


def _years(rows: Rows) -> Drawing | None:
    own = c.having(rows, level=rows[0]["level"])
    if len(own) < 2:
        return None
    fill = {"condition": {"test": "datum.complete", "value": c.BLUE}, "value": "white"}
    panels = []
    for level in c.distinct(rows, "level"):
        at = {"x": _year(), "y": c.linear("effective", _axis(level))}
        points = c.layer("point", {"size": 70, "stroke": c.BLUE}, **at, fill=fill)
        if not all(c.column(rows, "complete")):
            points = c.keyed(points, "ring", "An incomplete year")
        line = c.keyed(c.layer("line", **at), "curve", "A complete year")
        panels.append(c.panel(f"{level.title()}s", line, points, level=level))
    whole = c.having(own, complete=True)
    first, *_, last = whole if len(whole) > 1 else own
    return Drawing(
        f"A sample held {first['effective']:.1f} effective {first['level']}s in {first['year']}, "
        f"and {last['effective']:.1f} in {last['year']}.",
        panels,
    )


def _months(rows: Rows) -> Drawing | None:
    if len(rows) < 2:
        return None
    least, *_, most = sorted(rows, key=lambda row: row["effective"])
    at = {"x": _month(), "y": c.linear("effective", _axis(rows[0]["level"]))}
    line = c.layer("line", {"strokeWidth": 1.2}, **at, detail="_stretch")
    return Drawing(
        f"The broadest month was {most['month'][:7]} ({most['effective']:.1f}), and the narrowest "
        f"{least['month'][:7]} ({least['effective']:.1f}).",
        [c.panel(None, c.keyed(line, "curve", "One month"), c.layer("point", {"size": 25}, **at))],
        rows=[row | {"month": row["month"][:7], "_month": row["month"]} for row in rows],
    )


def _with_discovery(rows: Rows) -> Drawing | None:
    rows = [row for row in rows if row["first_listens"] is not None]
    if len(rows) < FEWEST_MONTHS:
        return None
    y = c.linear("effective", _axis(rows[0]["level"]))
    causes = {"first_listens": "Plays that are a first listen", "repeats": "Plays that are repeats"}
    new, repeats = (rank_correlation(rows, cause, "effective") for cause in causes)
    return Drawing(
        f"Over {len(rows)} months, breadth has a rank correlation of {new} with the share of first "
        f"listens, and of {repeats} with the share of repeats.",
        [
            c.panel(
                None, c.keyed(c.layer("point", {"opacity": 0.6}, x=x, y=y), "point", "One month")
            )
            for x in (c.linear(name, title, "~%") for name, title in causes.items())
        ],
        rows=rows,
    )


def _discovery(rows: Rows) -> Drawing:
    parts = [
        {"period": row["period"], "plays": row["plays"], "kind": name, "share": row[fate]}
        | {"_order": order}
        for row in rows
        for order, (fate, name) in enumerate(FATES.items())
    ]
    colours = dict(zip(FATES.values(), (c.BLUE, "#c9d1d9", c.AMBER), strict=True))
    bars = c.layer(
        "bar",
        x=c.category("period", "Period", labelOverlap=True, labelSeparation=8),
        y=c.linear("share", "Share of plays", "~%", domain=[0, 1]),
        color=c.series("kind", FATES.values(), None, **colours)["color"],
        order={"field": "_order", "type": "ordinal"},
    )
    ends = " and ".join(
        f"{row['first_listen']:.0%} of plays in {row['period']}"
        for row in (rows[:1] + rows[1:][-1:])
    )
    return Drawing(f"First listens were {ends}.", [c.panel(None, bars)], rows=parts)


def _bars(rows: Rows, name: str, title: str) -> Spec:
    # Vega's stacking fails on a name such as "constructor".
    x = c.linear("share", title, "~%") | {"stack": None}
    return c.panel(None, c.layer("bar", x=x, y=c.category(name)), height=19 * len(rows))


def _top_artists(rows: Rows) -> Drawing:
    top = c.having(rows, year=None)
    return Drawing(
        f"These {len(top)} have {sum(c.column(top, 'share')):.0%} of the plays with an artist.",
        [_bars(top, "artist", "Share of plays with an artist")],
        rows=[{name: row[name] for name in ("artist", "plays", "share")} for row in top],
    )


def _artists_by_year(rows: Rows) -> Drawing | None:
    cells = [row for row in rows if row["year"] is not None]
    if len(c.distinct(cells, "year")) < 2:
        return None
    peak = max(cells, key=lambda row: row["share"])
    scale = {"range": ["#eef5fa", "#003f66"], "domain": [0, peak["share"]], "type": "sqrt"}
    colour: Spec = {"field": "share", "type": "quantitative", "title": "Share of the year's plays"}
    colour |= {"scale": scale, "legend": {"format": "~%", "gradientLength": 160, "tickCount": 3}}
    by_peak = c.distinct(sorted(cells, key=lambda row: (not row["_peak"], row["year"])), "artist")
    cells.sort(key=lambda row: by_peak.index(row["artist"]))
    tiles = c.layer("rect", {"stroke": "white"}, x=_year(), y=c.category("artist"), color=colour)
    tiles = c.keyed(tiles, "frame", "White: no play in that year", c.GREY)
    return Drawing(
        f"The strongest hold was that of {peak['artist']}, with {peak['share']:.0%} of the plays "
        f"with an artist in {peak['year']}.",
        [c.panel(None, tiles, height=19 * len(by_peak))],
        rows=cells,
    )


def _top_tags(rows: Rows) -> Drawing:
    return Drawing(
        f"“{rows[0]['tag']}” takes the largest share, {rows[0]['share']:.0%}.",
        [_bars(rows, "tag", "Share of tagged plays")],
    )


SAMPLES = (
    "Each value is the mean over samples of {diversity_sample_size} streams, drawn in whole "
    "sessions, so listening more does not by itself look broader. A sample holds fewer artists "
    "than all the listening does."
)
YEARS = Figure(
    "listener_years",
    "Breadth over the years, at equal sample size",
    SAMPLES,
    _years,
)
MONTHS = Figure(
    "listener_months",
    "Breadth month by month",
    f"{SAMPLES} A month with fewer streams has no point.",
    _months,
)
DISCOVERY = Figure(
    "listener_discovery",
    "Discovery against repeats",
    "A recent repeat is an item played in the last {diversity_repeat_days} days. The first "
    "{diversity_repeat_days} days are left out, but an old favourite still counts as new when the "
    "log first meets it. A period with under {diversity_sample_size} plays is left out.",
    _discovery,
)
WITH_DISCOVERY = Figure(
    "listener_with_discovery",
    "Does breadth go with discovery?",
    "Each point is a month. Repeats narrow a sample by definition, so expect some slope.",
    _with_discovery,
    "listener_months",
)
TOP_ARTISTS = Figure(
    "listener_top_artists",
    "The artists who weigh most",
    "The effective number of artists is 1 / the sum of their squared shares, so the largest few "
    "set it. Listed are the most played overall, and each year's first.",
    _top_artists,
    "listener_artists",
)
ARTISTS_BY_YEAR = Figure(
    "listener_artists",
    "Those artists, year by year",
    "In the order of their peaks.",
    _artists_by_year,
)
TOP_TAGS = Figure(
    "listener_tags",
    "The tags that weigh most",
    "Each play is shared among its item's tags, by their weights.",
    _top_tags,
)
