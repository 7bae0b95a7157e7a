"""Six public data sets as projects. Those that have no reader are converted to plain input."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from earspan.scaffold import init_project

HETREC, RADIO = "hetrec2011-lastfm-2k", "Yes.com radio"


def _kuairand(source: Path) -> dict[str, pd.DataFrame]:
    views = pd.concat(pd.read_parquet(source / f"{part}.parquet") for part in ("val", "test"))
    videos = pd.read_csv(source / "video_features_basic_pure.csv", dtype=str)
    events = views[["user_id", "video_id"]].assign(
        played_at=pd.to_datetime(views["time_ms"], unit="ms")
    )
    return {
        "events": events.rename(columns={"video_id": "item_id"}),
        "item_tags": _tags(videos["video_id"], videos["tag"].str.split(",")),
    }


def _ambar(source: Path) -> dict[str, pd.DataFrame]:
    ratings = pd.read_csv(source / "ratings_head.csv", usecols=["user_id", "track_id"])
    tracks = pd.read_csv(source / "tracks_head.csv", dtype=str)
    return {
        "events": ratings.astype("int64").rename(columns={"track_id": "item_id"}),
        "items": pd.DataFrame({"item_id": tracks["track_id"], "artist": tracks["artist_id"]}),
        "item_tags": _tags(tracks["track_id"], tracks["styles"].str.split("|")),
    }


def _tags(items: pd.Series, lists: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"item_id": items, "tag": lists}).explode("tag").dropna()


# Title to its folder, and how to convert it.
SETS: dict[str, tuple[str, Callable[[Path], dict[str, pd.DataFrame]] | None]] = {
    RADIO: ("yes-radio", None),
    "HetRec": (HETREC, None),
    "Last.fm 2009": ("lastfm-1k-2009", None),
    "KuaiRand": ("kuairand-sample", _kuairand),
    "MovieLens": ("ml-latest-small", None),
    "AMBAR": ("ambar-sample", _ambar),
}


def make_project(title: str, data: Path, folder: Path, settings: Sequence[str]) -> Path:
    name, convert = SETS[title]
    source = data / name
    if convert:
        (folder / "input").mkdir(parents=True, exist_ok=True)
        for table, rows in convert(source).items():
            rows.to_parquet(folder / f"input/{table}.parquet", index=False)
        source = folder / "input"
    borrow = [str(data / HETREC)] if name == "lastfm-1k-2009" else []
    return init_project(folder, [str(source)], settings, borrow=borrow).project.root
