"""Names beside points, as many as fit without touching."""

import math
from collections.abc import Callable

from earspan.report.figures.charts import INK, Rows, Spec, layer

# A label is placed for the narrowest of these plots that has room, and then fits any wider one.
WIDTHS = (200, 330, 580)
LETTER_WIDTH, LINE_HEIGHT, GAP, MOST_LETTERS = 6.0, 15, 7, 20


def labels(rows: Rows, text: str, x: Spec, y: Spec, height: int, most: int = 22) -> list[Spec]:
    """Layers that name points, earlier rows first. The axes must have domains."""
    across, up = _place_on(x), _place_on(y)
    placed: dict[int, dict[str, object]] = {}
    spans: list[tuple[float, float, float, float]] = []
    for width in WIDTHS:
        for index, row in enumerate(rows[: 10 * most]):
            if index in placed or len(placed) == most:
                continue
            name = row[text] if len(row[text]) <= MOST_LETTERS else f"{row[text][:MOST_LETTERS]}…"
            length = GAP + LETTER_WIDTH * len(name)
            centre, level = across(row), up(row) * height
            for side, start, end in (("right", -length, 0.0), ("left", 0.0, length)):
                low, high = centre * width + start, centre * width + end
                if low > 0 and high < width and _is_free(spans, width, low, high, level):
                    spans.append((centre, start, end, level))
                    position = {axis["field"]: row[axis["field"]] for axis in (x, y)}
                    placed[index] = {"name": name, "side": side, "width": width, **position}
                    break
    ring = {"filled": False, "color": INK, "size": 50, "strokeWidth": 0.8}
    shown = {"transform": [{"filter": f"datum.width <= max(panel_width, {WIDTHS[0]})"}]}
    rings = layer("point", ring, x=x, y=y) | shown | {"data": {"values": list(placed.values())}}
    names = [
        layer("text", {"align": side, "dx": shift, **halo}, x=x, y=y, text="name")
        | shown
        | {"data": {"values": [label for label in placed.values() if label["side"] == side]}}
        for halo in ({"stroke": "white", "strokeWidth": 3, "strokeOpacity": 0.8}, {})
        for side, shift in (("left", GAP), ("right", -GAP))
        if any(label["side"] == side for label in placed.values())
    ]
    return [rings, *names] if placed else []


def _is_free(
    spans: list[tuple[float, float, float, float]], width: int, low: float, high: float, at: float
) -> bool:
    return all(
        abs(level - at) >= LINE_HEIGHT
        or high + GAP < centre * width + start
        or centre * width + end + GAP < low
        for centre, start, end, level in spans
    )


def _place_on(axis: Spec) -> Callable[[dict[str, float]], float]:
    """From a row to its place on the axis, between 0 and 1."""
    stretch: Callable[[float], float] = math.log if axis["scale"].get("type") == "log" else float
    low, high = map(stretch, axis["scale"]["domain"])
    return lambda row: (stretch(row[axis["field"]]) - low) / (high - low)
