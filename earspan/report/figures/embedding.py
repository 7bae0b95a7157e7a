"""A map of the space that GS-scores are measured in."""

from collections import Counter

import numpy as np

from earspan.report.figures import charts as c
from earspan.report.figures.charts import Rows
from earspan.report.figures.figure import Drawing, Figure
from earspan.report.figures.labels import labels

HEIGHT, FEWEST_ITEMS, OTHER = 420, 10, "(other or none)"


def _map(rows: Rows) -> Drawing | None:
    vectors = np.array(c.column(rows, "vector"))
    if min(len(rows) / FEWEST_ITEMS, vectors.shape[1] / 2) < 1:
        return None
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    left, spread, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    if spread[1] < 1e-6:
        return None
    places = left[:, :2] * spread[:2]
    # A component's sign is arbitrary, and differs between linear algebra libraries.
    places = np.round(places * np.where(places[0] < 0, -1, 1), 3) + 0.0
    common = [tag for tag, _ in Counter(c.column(rows, "tag")).most_common(len(c.COLOURS))]
    points = [
        {name: row[name] for name in ("item", "tag", "users")}
        | {"_group": row["tag"] if row["tag"] in common else OTHER, "_x": x, "_y": y}
        for row, (x, y) in zip(rows, places.tolist(), strict=True)
    ]
    kept = spread[:2] ** 2 / (spread**2).sum()
    x, y = (
        c.bounded(
            at, f"{nth} principal component ({share:.0%} of the variance)", c.column(points, at)
        )
        for at, nth, share in zip(("_x", "_y"), ("First", "Second"), kept, strict=True)
    )
    groups = c.series("_group", [*common, OTHER], "Strongest tag", **{OTHER: "#b8c0c8"})
    dots = c.layer("point", {"size": 36, "opacity": 0.8}, x=x, y=y, **(groups if common else {}))
    dots = c.keyed(dots, "point", "One item. A ring marks one that is named", c.GREY)
    return Drawing(
        f"The {len(rows):,} items lie near those with like vectors; these two dimensions of "
        f"{vectors.shape[1]} keep {kept.sum():.0%} of their variance.",
        [c.panel(None, dots, *labels(points, "item", x, y, HEIGHT, most=20), height=HEIGHT)],
        rows=points,
    )


EMBEDDING = Figure(
    "embedding",
    "A map of the embedding",
    "The first two principal components of the most played items' unit vectors. Items that are "
    "far apart here are far apart in the space; those that are close may not be close.",
    _map,
)
