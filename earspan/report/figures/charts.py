"""Pieces of Vega-Lite. Users' text goes only into data and filters' values, never expressions."""

import math
from collections.abc import Iterable, Iterator
from textwrap import wrap
from typing import Any

Spec = dict[str, Any]
Rows = list[dict[str, Any]]

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shape or dash repeats them.
BLUE, ORANGE, GREEN, PINK, SKY, AMBER = (
    *("#0072b2", "#d55e00", "#009e73"),
    *("#cc79a7", "#56b4e9", "#e69f00"),
)
INK, GREY = "#1f2933", "#8a949e"
COLOURS = (BLUE, ORANGE, GREEN, PINK, SKY, AMBER)
SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross")
_DOT = "M-.3,0a.3,.3 0 1,0 .6,0a.3,.3 0 1,0 -.6,0"
# For a key: each one's outline, and whether it is filled.
SYMBOLS = {
    "point": (_DOT, True),
    "ring": (_DOT, False),
    "curve": (f"M-1,0H1{_DOT}", True),
    "upright": (f"M0,-.7V.7{_DOT}", True),
    "dashes": ("M-1,0H-.5M-.25,0H.25M.5,0H1", False),
    "area": ("M-1,-.5H1V.5H-1Z", True),
    "frame": ("M-.6,-.6H.6V.6H-.6Z", False),
}
INTERVAL = "Estimate, with its 95% interval"
LETTERS_IN_A_SUBTITLE = 105
# Of a panel's plot, by the number of columns, in a saved figure. The page fits them to its width.
WIDTHS = {1: 600, 2: 340, 3: 220}
HEIGHT = 220
TICKS_IN_A_DECADE = (
    *((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7)),
    *([tenths / 10 for tenths in range(10, 100, step)] for step in (10, 5, 2, 1)),
)
CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    "concat": {"spacing": 28},
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": 15,
        "offset": 10,
        "subtitleColor": "#52606d",
    },
    "axis": {
        **{"labelFontSize": 11, "titleFontSize": 12, "titleFontWeight": "normal"},
        **{"labelColor": "#3e4c59", "titleColor": INK, "gridColor": "#e9ecef"},
        **{"domainColor": GREY, "tickColor": GREY, "labelLimit": 130, "titlePadding": 6},
    },
    "legend": {
        **{"orient": "top", "direction": "horizontal", "labelFontSize": 11, "labelLimit": 200},
        **{"titleFontWeight": "normal", "titleLimit": 300, "symbolOpacity": 1, "offset": 8},
    },
    "mark": {"color": BLUE},
    "rule": {"color": BLUE},
    "point": {"filled": True, "size": 45, "opacity": 1},
    "text": {"color": INK, "fontSize": 11},
}


def linear(field: str, title: str | None, style: str = "~r", **scale: Any) -> Spec:
    """A title breaks at a newline."""
    axis, lines = {"format": style, "tickCount": 5}, title and title.split("\n")
    return {"field": field, "type": "quantitative", "title": lines, "axis": axis, "scale": scale}


def log(field: str, title: str, values: Iterable[float], style: str | None = None) -> Spec:
    """A logarithmic axis that spans `values`, with few enough ticks for a phone."""
    values = list(values)
    room = max(0.04 * math.log10(max(values) / min(values)), 0.02)
    low, high = min(values) / 10**room, max(values) * 10**room
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for steps in TICKS_IN_A_DECADE:
        ticks = [float(f"{step}e{power}") for power in powers for step in steps]
        if len(ticks := [tick for tick in ticks if low <= tick <= high]) >= 3:
            break
    axis = {
        "values": ticks[:: math.ceil(len(ticks) / 6) or 1],
        "labelSeparation": 4,
        "format": style or ("~s" if min(values) >= 1 and high > 5000 else ",~r"),
    }
    return linear(field, title, type="log", domain=[low, high], nice=False) | {"axis": axis}


def bounded(field: str, title: str | None, values: list[float]) -> Spec:
    """An axis with a little room around `values`."""
    room = 0.05 * (max(values) - min(values)) or 0.05
    return linear(field, title, domain=[min(values) - room, max(values) + room], nice=False)


def spanning(rows: Rows, field: str, title: str, style: str = "~r") -> Spec:
    """An axis that holds zero and every interval, so that panels can share it."""
    ends = [0, *column(rows, field, f"{field}_low", f"{field}_high")]
    return linear(field, title, style, domain=[min(ends), max(ends)], nice=True)


def category(field: str, title: str | None = None, **axis: Any) -> Spec:
    """In the order of the rows."""
    axis = {"labelAngle": 0, "ticks": False, "domain": False, "labelPadding": 6} | axis
    return {
        "field": field,
        "type": "ordinal",
        "title": title and title.split("\n"),
        "sort": None,
        "axis": axis,
    }


def series(field: str, names: Iterable[str], title: str | None = None, **colours: str) -> Spec:
    """The channels that tell `names` apart, under one legend."""
    names = list(names)
    shared = {"field": field, "type": "nominal", "title": title}
    range_ = [colours.get(name, COLOURS[n % len(COLOURS)]) for n, name in enumerate(names)]
    return {
        "color": shared | {"scale": {"domain": names, "range": range_}},
        "shape": shared | {"scale": {"domain": names, "range": list(SHAPES)}},
    }


def segments(names: Iterable[str]) -> Spec:
    return series("segment", names, all=INK, generalists=BLUE, specialists=ORANGE)


def layer(mark: str, style: Spec | None = None, /, **encoding: Spec | str) -> Spec:
    """A channel given as text is that field."""
    channels = {
        name: {"field": channel} if isinstance(channel, str) else channel
        for name, channel in encoding.items()
    }
    return {"mark": {"type": mark, **(style or {})}, "encoding": channels}


def where(spec: Spec, **values: object) -> Spec:
    filters = [{"filter": {"field": name, "equal": value}} for name, value in values.items()]
    return spec | {"transform": filters}


def panel(title: str | None, *layers: Spec, height: int = HEIGHT, **values: object) -> Spec:
    """It draws the rows that have these `values`."""
    heading = {"text": title, "fontSize": 12, "offset": 6, "frame": "group", "limit": 320}
    spec = {"layer": list(layers), "height": height} | ({"title": heading} if title else {})
    return where(spec, **values) if values else spec


def keyed(part: Spec, symbol: str, label: str, colour: str = BLUE, opacity: float = 1) -> Spec:
    """The layer, with an entry in the figure's key. `symbol` is one of SYMBOLS."""
    shape, is_filled = SYMBOLS[symbol]
    entry = {"label": label, "shape": shape, "opacity": opacity, "stroke": colour}
    return part | {"_key": entry | {"fill": colour if is_filled else "white"}}


def curves(x: Spec, y: Spec, channels: Spec | None = None, label: str = "") -> tuple[Spec, Spec]:
    """Points joined by lines; `channels` come from `series`."""
    colour = {"color": channels["color"]} if channels else {}
    line = layer("line", x=x, y=y, **colour)
    return keyed(line, "curve", label) if label else line, layer(
        "point", x=x, y=y, **(channels or {})
    )


def bands(x: Spec, y: Spec, *percentiles: tuple[int, int]) -> Iterator[Spec]:
    """Of users, the widest first."""
    for inner, (low, high) in enumerate(percentiles):
        area = layer("area", {"opacity": 0.18}, x=x, y=y | {"field": f"p{low}"}, y2=f"p{high}")
        yield keyed(area, "area", f"The middle {high - low}% of users", opacity=0.18 + 0.15 * inner)


def reference(label: str, **position: float) -> Spec:
    """A dashed line, as at the value that means no effect."""
    at = {name: {"datum": value, "type": "quantitative"} for name, value in position.items()}
    line = layer("rule", {"color": GREY, "strokeDash": [4, 3]}, **at)
    return keyed(line | {"data": {"values": [{}]}}, "dashes", label, GREY)


def estimates(x: Spec, y: Spec, label: str = INTERVAL, **channels: Spec) -> tuple[Spec, Spec]:
    """A point for each row, on a line from the `_low` to the `_high` end of its interval."""
    name = x["field"]
    shared = {key: channel for key, channel in channels.items() if key != "shape"}
    span: Spec = {"x": x | {"field": f"{name}_low"}, "x2": f"{name}_high"}
    line = layer("rule", {"strokeWidth": 2}, y=y, **span, **shared)
    return (
        keyed(line, "curve", label, INK if channels else BLUE),
        layer("point", {"size": 70}, x=x, y=y, **channels),
    )


def having(rows: Rows, **values: object) -> Rows:
    return [row for row in rows if all(row[name] == value for name, value in values.items())]


def column(rows: Rows, *names: str) -> list[Any]:
    return [row[name] for name in names for row in rows if row[name] is not None]


def distinct(rows: Rows, name: str) -> list[Any]:
    return list(dict.fromkeys(column(rows, name)))


def whole_spec(
    title: str, remarks: list[str], rows: Rows, panels: list[Spec], columns: int
) -> Spec:
    """Every mark's tooltip is its row, apart from the fields that start with an underscore."""
    columns, key = min(columns, len(panels)), {}
    tooltip = [
        {"field": name, "title": name.replace("_", " ")} | _tooltip_format(column(rows, name))
        for name in rows[0]
        if not name.startswith("_") and column(rows, name)
    ]
    for part in (part for panel in panels for part in panel["layer"]):
        if entry := part.pop("_key", None):
            key[entry["label"]] = entry
        has_rows = part.pop("_has_rows", "data" not in part)
        if part["mark"]["type"] in ("point", "bar", "rect", "text") and has_rows:
            part["encoding"].setdefault("tooltip", tooltip)
    sized = [panel | {"width": WIDTHS[columns]} for panel in panels]
    lines = [line for remark in remarks for line in wrap(remark, LETTERS_IN_A_SUBTITLE)]
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "title": {"text": title, "subtitle": lines},
        "description": " ".join(remarks),
        "data": {"values": rows},
        "params": [{"name": "panel_width", "value": WIDTHS[columns]}],
        "vconcat": [{"columns": columns, "concat": sized}, *[_key([*key.values()])] * bool(key)],
        "spacing": 12,
        "config": CONFIG,
    }


def _key(entries: Rows) -> Spec:
    """A line for each entry, so that it fits a phone."""
    y = {"field": "label", "type": "ordinal", "sort": None, "axis": None}
    looks = {n: {"field": n, "type": "nominal", "scale": None} for n in ("shape", "fill", "stroke")}
    looks["opacity"] = {"field": "opacity", "type": "quantitative", "scale": None}
    symbols = layer("point", {"size": 400, "strokeWidth": 1.5}, x={"value": 10}, y=y, **looks)
    labels = layer("text", {"align": "left"}, x={"value": 28}, y=y, text="label")
    size = {"width": 20, "height": 17 * len(entries)}
    return {"name": "key", "data": {"values": entries}, "layer": [symbols, labels], **size}


def _tooltip_format(values: list[Any]) -> Spec:
    if any(isinstance(value, float) for value in values):
        return {"type": "quantitative", "format": ",.4~r"}
    return {"type": "nominal"}
