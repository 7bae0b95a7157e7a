"""Print the table of docs/embeddings.md: `python -m benchmarks.embeddings DATA [KEY=VALUE]...`.

The exit status is 1 if the space misses one of the bounds.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.embeddings.neighbours import tag_overlap
from benchmarks.embeddings.sets import RADIO, SETS, make_project
from tests.support import build, frame

LEAST_WITH_TAGS, MOST_WITH_POPULARITY, LEAST_OVERLAP = 0.33, 0.35, 0.20
COLUMNS = {"tags": "With tags", "popularity": "With popularity", "other_space": "With other space"}


def main(data: Path, settings: list[str]) -> int:
    titles = ["Set", "Trained on", "Users", *COLUMNS.values()]
    print("| " + " | ".join(titles) + " |\n|" + " --- |" * len(titles))
    found = {}
    for title in SETS:
        with TemporaryDirectory() as scratch:
            folder = make_project(title, data, Path(scratch), settings)
            build(folder, up_to=["space_agreement"])
            space = frame(folder, "FROM embedding_space").iloc[0]
            rows = frame(folder, "FROM space_agreement").set_index("compared_with")
            if title == RADIO:
                tags = pd.read_csv(data / SETS[title][0] / "item_tags.csv", keep_default_na=False)
                overlap = tag_overlap(frame(folder, "FROM item_embeddings"), tags)
        rows = found[title] = rows.reindex([*COLUMNS])
        cells = [title, f"`{space['origin']}`, by {space['level']}", f"{rows['users'].max():,.0f}"]
        cells += [
            f"{row.spearman:.2f} ({row.spearman_low:.2f} to {row.spearman_high:.2f})"
            for row in rows.itertuples()
        ]
        print("| " + " | ".join(cells) + " |", flush=True)
    spearman = pd.DataFrame({title: rows["spearman"] for title, rows in found.items()})
    with_tags = spearman.loc["tags"].mean(skipna=False)
    with_popularity = spearman.loc["popularity"].abs().max(skipna=False)
    print(f"\nMean with tags: {with_tags:.3f} (at least {LEAST_WITH_TAGS})")
    print(f"Largest with popularity: {with_popularity:.3f} (at most {MOST_WITH_POPULARITY})")
    print(f"Tag overlap with the ten nearest, {RADIO}: {overlap:.3f} (at least {LEAST_OVERLAP})")
    return not (
        with_tags >= LEAST_WITH_TAGS
        and with_popularity <= MOST_WITH_POPULARITY
        and overlap >= LEAST_OVERLAP
    )


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))
