"""Item vectors, given or trained, and withheld if they cannot tell items apart."""

import os
from dataclasses import asdict, dataclass, replace

import pandas as pd

from earspan.assets import graph
from earspan.assets.corpora import FEWEST_ITEMS, FEWEST_TOKENS, Choice, chosen_corpus
from earspan.assets.step import Build, Step
from earspan.measures import word2vec
from earspan.measures.space import Space
from earspan.sql import writing
from earspan.sql.database import scalar
from earspan.sql.tables.fit import EMBEDDING_SPACE, ITEM_EMBEDDINGS

# Mean cosines. Training is repeated for longer while the space is bunched.
BUNCHED, COLLAPSED = 0.5, 0.8
LONGER_TRIES = 2
# Given vectors, such as audio features, may well share a direction and still differ.
GIVEN_COLLAPSED = 0.99


@dataclass(frozen=True)
class Verdict:
    origin: str | None = None
    items: int = 0
    tokens: int | None = None
    epochs: int | None = None
    mean_cosine: float | None = None
    reason: str | None = None


def _write(build: Build) -> None:
    given = scalar(build.db, "SELECT count(*) FROM item_vectors")
    verdict, rows = (_judge_given(build), "FROM item_vectors") if given else train(build)
    writing.create(build.db, ITEM_EMBEDDINGS)
    if not verdict.reason:
        writing.append(build.db, ITEM_EMBEDDINGS, rows)
    row = asdict(verdict) | {"usable": verdict.reason is None}
    build.replace(EMBEDDING_SPACE, pd.DataFrame([row]))


def _judge_given(build: Build) -> Verdict:
    space = Space(graph.vectors(build, "SELECT vector FROM item_vectors ORDER BY item_id"))
    origin = scalar(build.db, "SELECT if(bool_or(borrowed), 'borrowed', 'given') FROM item_vectors")
    verdict = Verdict(origin, int(space.has_vector.sum()), mean_cosine=space.mean_cosine())
    if verdict.mean_cosine is not None and verdict.mean_cosine < GIVEN_COLLAPSED:
        return verdict
    reason = "The given vectors are zero or all point one way, so every listener would look narrow."
    return replace(verdict, reason=reason)


def train(build: Build) -> tuple[Verdict, pd.DataFrame]:
    """Rows for item_embeddings. There are none if the verdict has a reason against them."""
    with chosen_corpus(build) as choice:
        return _train_on(build, choice)


def _train_on(build: Build, choice: Choice | None) -> tuple[Verdict, pd.DataFrame]:
    settings = build.settings.embeddings
    if choice is None:
        return Verdict(
            reason=f"There is too little to train vectors on: it takes {FEWEST_ITEMS} items seen "
            f"{settings.min_count} times each, and {FEWEST_TOKENS:,} entries in all. Add "
            "playlists, more listening or an item_vectors file."
        ), pd.DataFrame()
    scaled = choice.corpus.scaled_epochs()
    tries = [settings.epochs] if settings.epochs else [scaled << n for n in range(LONGER_TRIES + 1)]
    for epochs in tries:
        items, vectors = word2vec.train(
            choice.corpus,
            dimensions=settings.dimensions,
            window=settings.window,
            epochs=epochs,
            seed=build.settings.seed,
            workers=(os.cpu_count() or 1) if settings.all_cores else 1,
            progress=build.progress,
        )
        mean_cosine = Space(vectors).mean_cosine()
        if mean_cosine < BUNCHED:
            break
    rows = pd.DataFrame({"item_id": choice.item_ids[items], "vector": list(vectors)})
    verdict = Verdict(choice.origin, len(items), choice.corpus.tokens, epochs, mean_cosine)
    if mean_cosine < COLLAPSED:
        return verdict, rows
    return replace(
        verdict,
        reason=f"The trained vectors collapsed (mean cosine {mean_cosine:.2f}), so every listener "
        "would look narrow. Add playlists or listening, or raise embeddings.epochs.",
    ), pd.DataFrame()


def _triggers(build: Build) -> object:
    """The listening as of the fit: new events alone leave the space as it is."""
    settings = build.settings
    return (
        scalar(build.db, "SELECT events_digest FROM fit"),
        build.digests("playlists", "item_vectors"),
        (settings.embeddings.for_the_fit(), settings.seed, settings.streams.session_gap_minutes),
    )


GROUPS = {
    "fit": (
        Step(
            (ITEM_EMBEDDINGS, EMBEDDING_SPACE),
            _write,
            reads=("fit", "interactions", "playlists", "item_vectors"),
            triggers=_triggers,
            in_fit=True,
        ),
    )
}
