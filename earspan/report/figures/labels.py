"""Names near points, as many as fit without touching each other or any point."""

import math
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np

from earspan.report.figures.charts import GREY, INK, Rows, Spec, layer

# A label is placed for the narrowest of these plots that has room, and then fits any wider one.
WIDTHS, WIDEST = (200, 330, 580), 900
LETTER_WIDTH, LINE_HEIGHT, GAP, MOST_LETTERS = 6.0, 14, 8, 20
POINT_RADIUS = 4
# How far above or below its point a label may stand, on a line that leads to it.
RISES = np.array([0, 14, -14, 28, -28, 42, -42, 56, -56])
ON_THE_LEFT = np.array([[True], [False]])


def labels(
    rows: Rows, text: str, x: Spec, y: Spec, height: int, most: int = 22, among: int = 220
) -> list[Spec]:
    """Layers that name `most` of the first rows, earlier ones first. The axes must have domains."""
    across = np.array([*map(_place_on(x), rows)])
    up = np.array([*map(_place_on(y), rows)]) * height
    # What is taken: its anchor, the pixels that it reaches to each side, its level and its height.
    taken = np.stack(np.broadcast_arrays(across, -POINT_RADIUS, POINT_RADIUS, up, POINT_RADIUS))
    placed: dict[int, dict[str, Any]] = {}
    for width, (index, row) in product(WIDTHS, enumerate(rows[:among])):
        if index in placed or len(placed) == most:
            continue
        name = row[text] if len(row[text]) <= MOST_LETTERS else f"{row[text][:MOST_LETTERS]}…"
        length, at = LETTER_WIDTH * len(name), across[index]
        start = np.where(ON_THE_LEFT, -GAP - length, GAP)
        end, level = start + length, up[index] + RISES
        fits = (at * width + start > 0) & (at * width + end < width)
        fits = fits & (level > LINE_HEIGHT / 2) & (level < height)
        if len(free := np.argwhere((fits & _is_free(taken, width, at, start, end, level)).T)):
            rise, side = free[0]
            new = at, start[side, 0], end[side, 0], level[rise], LINE_HEIGHT / 2
            taken = np.column_stack([taken, new])
            shift = -GAP if ON_THE_LEFT[side, 0] else GAP
            placed[index] = row | {"_name": name, "_width": width, "_dx": shift}
            placed[index]["_dy"] = -int(RISES[rise])
    return [*_layers([*placed.values()], x, y)] if placed else []


def _is_free(taken: Any, width: int, at: float, start: Any, end: Any, level: Any) -> Any:
    """By side and rise. Also at every greater width: anchors move apart, and texts do not grow."""
    anchor, before, after, own_level, reach = taken
    apart = (anchor - at) * np.array([[width], [WIDEST]])
    is_beside = ((apart + before).min(axis=0) > end + 2) | ((apart + after).max(axis=0) < start - 2)
    is_level = abs(own_level - level[:, None]) < reach + LINE_HEIGHT / 2
    return ~(~is_beside @ is_level.T)


def _layers(placed: Rows, x: Spec, y: Spec) -> Iterator[Spec]:
    def of(rows: Rows, part: Spec) -> Spec:
        shown = [{"filter": f"datum._width <= max(panel_width, {WIDTHS[0]})"}]
        return part | {"transform": shown, "data": {"values": rows}, "_has_rows": True}

    dx, dy = ({"expr": f"datum.{name}"} for name in ("_dx", "_dy"))
    leader = {"color": GREY, "strokeWidth": 0.7, "x2Offset": dx, "y2Offset": dy}
    yield of(placed, layer("rule", leader, x=x, y=y, x2=x["field"], y2=y["field"]))
    ring = {"filled": False, "color": INK, "size": 50, "strokeWidth": 0.8}
    yield of(placed, layer("point", ring, x=x, y=y))
    for align, shift in (("left", GAP), ("right", -GAP)):
        if own := [row for row in placed if row["_dx"] == shift]:
            yield of(
                own, layer("text", {"align": align, "dx": shift, "dy": dy}, x=x, y=y, text="_name")
            )


def _place_on(axis: Spec) -> Callable[[dict[str, float]], float]:
    """From a row to its place on the axis, between 0 and 1."""
    stretch: Callable[[float], float] = math.log if axis["scale"].get("type") == "log" else float
    low, high = map(stretch, axis["scale"]["domain"])
    return lambda row: (stretch(row[axis["field"]]) - low) / (high - low)
