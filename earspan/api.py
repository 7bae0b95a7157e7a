"""The measures for notebooks: data frames or matrices in, data frames out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import sparray, spmatrix

from earspan import in_memory, matrices
from earspan.errors import EarspanError
from earspan.measures.arrays import Matrix
from earspan.settings import Settings
from earspan.settings.file import validated
from earspan.warning import warn

if TYPE_CHECKING:
    from earspan.assets.core.asset import Asset

Data: TypeAlias = "pd.DataFrame | sparray[Any, Any] | spmatrix[Any] | NDArray[Any]"


@dataclass(frozen=True, eq=False)
class WalkDiversity:
    """The result of `walk_diversity`. An undefined value is NaN."""

    users: pd.DataFrame
    """One row per user: `user_id`, `plays`, the diversity columns and `tag_coverage`."""
    tags: pd.DataFrame
    """One row per tag: `tag_key`, `tag` and the diversity columns."""


def walk_diversity(
    events: Data,
    item_tags: Data,
    *,
    top_tags: int | None = None,
    weighting: Literal["strength", "equal"] | None = None,
    settings: Mapping[str, object] | None = None,
) -> WalkDiversity:
    """How widely each user's plays spread over tags, and each tag's over users.

    Data frames give what a project gives in `user_diversity` and `tag_diversity`. With matrices,
    row i of `users` is row i of `events`, and row j of `tags` is column j of `item_tags`.

    Args:
        events: `user_id, item_id, [plays, ms_played]`, or a matrix of plays, users by items.
        item_tags: `item_id, tag, [strength]`, or a matrix of strengths, items by tags.
        top_tags: Keep only so many tags, those on the most played items. By default 1,000 for
            frames, as in a project, and every column of a matrix.
        weighting: Weigh an item's tags by `strength` (the default), or all `equal`.
        settings: For frames, any other project settings, such as `{"streams.min_seconds": 0}`.

    Raises:
        EarspanError: If the input cannot be measured. The message says why.

    >>> events = pd.DataFrame({"user_id": ["ann", "ann", "bo"], "item_id": [1, 2, 1]})
    >>> item_tags = pd.DataFrame({"item_id": [1, 2], "tag": ["jazz", "folk"]})
    >>> walk_diversity(events, item_tags).users[["user_id", "herfindahl"]]
      user_id  herfindahl
    0     ann         2.0
    1      bo         1.0
    """
    options = {"tags.top": top_tags, "tags.weighting": weighting}
    chosen = _settings({**(settings or {}), **{k: v for k, v in options.items() if v is not None}})
    if isinstance(events, pd.DataFrame) and isinstance(item_tags, pd.DataFrame):
        from earspan import frames  # matrices need none of the readers

        graph = frames.graph({"events": events, "item_tags": item_tags}, chosen)
        users, tags = in_memory.walk(graph.plays, graph.weights)
        heard = graph.tags.join(tags).dropna(subset="richness").reset_index(drop=True)
        return WalkDiversity(frames.with_user_ids(users, graph.user_ids), heard)
    plays = _plays(events, item_tags, "item_tags", settings)
    weights = matrices.kept_tags(item_tags, plays, top_tags, chosen.tags.weighting)
    users, tags = in_memory.walk(plays, weights)
    tags.insert(0, "tag_key", tags.index)
    tags.insert(1, "tag", tags.index)
    return WalkDiversity(users.reset_index(names="user_id"), tags)


def gs_score(
    events: Data,
    item_vectors: Data,
    *,
    settings: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """Each user's generalist-specialist score: the mean cosine of their plays to their centre.

    Args:
        events: `user_id, item_id, [plays, ms_played]`, or a matrix of plays, users by items.
        item_vectors: `item_id, v0, v1, ...` or `item_id, vector`; or, with a matrix of plays, an
            array with one row per item. A row of zeros is an item without a vector.
        settings: For frames, any project settings, such as `{"streams.min_seconds": 0}`.

    Returns:
        One row per user: `user_id`, `plays`, `gs_score` (high is narrow), `vector_coverage` and
        `diversity_percentile`, as in a project's `user_diversity`. An undefined value is NaN.

    Raises:
        EarspanError: If the input cannot be measured. The message says why.

    >>> events = pd.DataFrame({"user_id": ["ann", "ann", "bo"], "item_id": [1, 2, 1]})
    >>> item_vectors = pd.DataFrame({"item_id": [1, 2], "v0": [1, 0], "v1": [0, 1]})
    >>> gs_score(events, item_vectors)[["user_id", "gs_score"]]
      user_id  gs_score
    0     ann  0.707107
    1      bo  1.000000
    """
    if isinstance(events, pd.DataFrame) and isinstance(item_vectors, pd.DataFrame):
        from earspan import frames

        given = {"events": events, "item_vectors": item_vectors}
        graph = frames.graph(given, _settings(settings or {}))
        return frames.with_user_ids(in_memory.gs_scores(graph.plays, graph.space), graph.user_ids)
    plays = _plays(events, item_vectors, "item_vectors", settings)
    space = matrices.space(item_vectors, plays)
    return in_memory.gs_scores(plays, space).reset_index(names="user_id")


def train_vectors(
    events: pd.DataFrame | None = None,
    *,
    playlists: pd.DataFrame | None = None,
    settings: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """Item vectors as a project trains them: on playlists, else on sessions, else on users' items.

    Args:
        events: `user_id, item_id, [played_at, plays, ms_played, artist]`.
        playlists: `playlist_id, item_id, [position]`.
        settings: Any project settings, such as `{"embeddings.method": "svd", "seed": 1}`.

    Returns:
        `item_id, v0, v1, ...`, of unit length. An item that is too rare has no row.

    Raises:
        EarspanError: If there is too little to learn from. The message says why.
    """
    from earspan import frames

    if events is None and playlists is None:
        raise EarspanError("Give events, playlists or both to train vectors on.")
    given = {"events": events, "playlists": playlists}
    return frames.trained_vectors(given, _settings(settings or {}))


def channel_gap(
    events: pd.DataFrame,
    *,
    item_tags: pd.DataFrame | None = None,
    item_vectors: pd.DataFrame | None = None,
    settings: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """Whether the same users' programmed listening is narrower than their organic listening.

    Args:
        events: `user_id, item_id, context, [played_at, plays, ms_played]`.
        item_tags: `item_id, tag, [strength]`, for the row `herfindahl`.
        item_vectors: `item_id, v0, v1, ...`, for the row `gs_score`.
        settings: Any project settings, such as `{"channels.programmed": ["feed"]}`.

    Returns:
        A project's table `channel_gap`. It is empty, with a warning, if nobody can be compared.
    """
    from earspan.assets import channels

    lack = "both channels, on two days of one month. Are the contexts listed under channels"
    return _study(channels.channel_gap, events, item_tags, item_vectors, settings, lack)


def stability(
    events: pd.DataFrame,
    *,
    item_tags: pd.DataFrame | None = None,
    item_vectors: pd.DataFrame | None = None,
    settings: Mapping[str, object] | None = None,
) -> pd.DataFrame:
    """How far users keep their rank in breadth from one year to the next.

    Args:
        events: `user_id, item_id, played_at, [plays, ms_played]`.
        item_tags: `item_id, tag, [strength]`, for the rows `herfindahl`.
        item_vectors: `item_id, v0, v1, ...`, for `gs_score` and `diversity_percentile`.
        settings: Any project settings, such as `{"timezone": "Europe/Paris"}`.

    Returns:
        A project's table `stability`. It is empty, with a warning, if no years can be compared.
    """
    from earspan.assets import stability

    lack = "two consecutive years. Do the events have times that reach so far"
    return _study(stability.stability, events, item_tags, item_vectors, settings, lack)


def _study(
    asset: "Asset",
    events: pd.DataFrame,
    item_tags: pd.DataFrame | None,
    item_vectors: pd.DataFrame | None,
    settings: Mapping[str, object] | None,
    lack: str,
) -> pd.DataFrame:
    from earspan import frames

    given = {"events": events, "item_tags": item_tags, "item_vectors": item_vectors}
    if (rows := frames.study(asset, given, _settings(settings or {}))).empty:
        warn(f"Too few users have enough streams with tags or vectors in {lack}?")
    return rows


def _plays(events: object, items: object, name: str, settings: object) -> Matrix:
    if not (matrices.is_matrix(events) and matrices.is_matrix(items)):
        raise EarspanError(
            f"events and {name} must be two pandas data frames, or two matrices (SciPy or NumPy), "
            f"not {type(events).__name__} and {type(items).__name__}."
        )
    if settings:
        raise EarspanError("settings apply to data frames. A matrix is measured as it is.")
    return matrices.canonical(events, "events")


def _settings(dotted: Mapping[str, object]) -> Settings:
    values: dict[str, Any] = {}
    for key, value in dotted.items():
        *sections, name = key.split(".")
        if isinstance(value, Mapping):
            raise EarspanError(f'settings: write each key under {key} in full, like "tags.top".')
        table = values
        for section in sections:
            table = table.setdefault(section, {})
        table[name] = value
    return validated(Settings, values, "settings")
