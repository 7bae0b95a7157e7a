"""Item vectors, given or trained, and withheld if they cannot tell items apart."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from datetime import date
from functools import partial

import pandas as pd
from threadpoolctl import threadpool_limits

from earspan.assets.core.asset import asset, declared
from earspan.assets.core.build import Build
from earspan.assets.embeddings import corpora
from earspan.assets.embeddings.fit import METHOD_VERSION
from earspan.measures import training
from earspan.measures.space import Space
from earspan.sql import files
from earspan.sql.embeddings.tables import EMBEDDING_SPACE, ITEM_EMBEDDINGS
from earspan.store import catalogue
from earspan.store.database import scalar
from earspan.store.listening import Listening
from earspan.store.spans import UNDATED_DAY

# A mean cosine. Given vectors, such as audio features, may well share a direction and still differ.
GIVEN_COLLAPSED = 0.99
TOKENS_WORTH_A_THREAD = 500_000


@dataclass(frozen=True)
class Verdict:
    origin: str | None = None
    items: int = 0
    method: str | None = None
    level: str | None = None
    tokens: int | None = None
    epochs: int | None = None
    mean_cosine: float | None = None
    neighbour_accuracy: float | None = None
    reason: str | None = None


# With rows for item_embeddings. There are none if the verdict has a reason against them.
Trained = tuple[Verdict, pd.DataFrame]


def triggers(build: Build) -> dict[date, object]:
    """The listening and its artists as of the fit: new events alone leave the space as it is."""
    of_fit = scalar(build.db, "SELECT events_digest FROM fit")
    settings = declared(corpora.SETTINGS, build.values, always=("simulated",))
    tables = build.digests("fit_sample", "playlists", "item_vectors")
    return {UNDATED_DAY: (METHOD_VERSION, of_fit, tables, settings)}


READS = ("fit", "fit_sample", *corpora.READS, "item_vectors")


@asset(
    ITEM_EMBEDDINGS,
    EMBEDDING_SPACE,
    reads=READS,
    settings=corpora.SETTINGS,
    triggers=triggers,
    in_fit=True,
)
def item_embeddings(build: Build) -> None:
    given = scalar(build.db, "SELECT count(*) FROM item_vectors")
    verdict, rows = (_judge_given(build), "FROM item_vectors") if given else _train_both(build)
    if not verdict.reason:
        build.append(ITEM_EMBEDDINGS, rows)
    row = asdict(verdict) | {"usable": verdict.reason is None, "channel_separation": None}
    if verdict.origin == "sessions":
        row["channel_separation"] = scalar(build.db, files.query("embeddings/channel_separation"))
    build.append(EMBEDDING_SPACE, pd.DataFrame([row]))


def _judge_given(build: Build) -> Verdict:
    items = (
        "SELECT item_id, row_number() OVER (ORDER BY item_id) - 1 AS item_index FROM item_vectors"
    )
    space = Space(catalogue.item_vectors(build.db, items, "FROM item_vectors"))
    origin = scalar(build.db, "SELECT if(bool_or(borrowed), 'borrowed', 'given') FROM item_vectors")
    verdict = Verdict(origin, int(space.has_vector.sum()), mean_cosine=space.mean_cosine())
    if verdict.mean_cosine is not None and verdict.mean_cosine < GIVEN_COLLAPSED:
        return verdict
    reason = "The given vectors are zero or all point one way, so every listener would look narrow."
    return replace(verdict, reason=reason)


def train(build: Build, listening: Listening) -> Trained:
    return train_on(
        corpora.chosen_corpus(build, listening), build, build.settings.embeddings.method
    )


def other_method(method: str | None) -> str:
    return "word2vec" if method == "svd" else "svd"


def other_space(build: Build) -> Trained:
    """By the other method, to compare with."""
    method = other_method(scalar(build.db, "SELECT method FROM embedding_space"))
    trained = build.once(
        "other space",
        triggers(build),
        lambda: train_on(corpora.chosen_corpus(build, build.listening()), build, method),
    )
    build.forget("other space")
    return trained


def _train_both(build: Build) -> Trained:
    """Training takes one core, so on a large corpus the other space is trained meanwhile."""
    choice = corpora.chosen_corpus(build, build.listening())
    method = build.settings.embeddings.method
    if choice is None or len(choice.corpus) < TOKENS_WORTH_A_THREAD:
        return train_on(choice, build, method)
    # Held over both, since the one that ends first would lift the limit for the other.
    with threadpool_limits(1), ThreadPoolExecutor(1) as helper:
        other = helper.submit(train_on, choice, build, other_method(method))
        if build.workers.threads < 2:
            other.result()
        own = train_on(choice, build, method)
        build.once("other space", triggers(build), other.result)
    return own


def train_on(choice: corpora.Choice | None, build: Build, method: str) -> Trained:
    settings = build.settings.embeddings
    if choice is None:
        return Verdict(
            reason=f"There is too little to train vectors on: it takes {corpora.FEWEST_ITEMS} "
            f"items or artists, each seen {settings.min_count} times and by "
            f"{settings.min_listeners} listeners or playlists, and {corpora.FEWEST_TOKENS:,} "
            "entries in all. Add playlists, more listeners or an item_vectors file, or borrow "
            "a project's vectors."
        ), pd.DataFrame()
    learn = partial(
        training.train,
        choice.corpus,
        len(choice.token),
        dimensions=settings.dimensions,
        window=settings.window,
        seed=build.settings.seed,
        epochs=settings.epochs,
        workers=(os.cpu_count() or 1) if settings.all_cores else 1,
    )
    if build.workers.address:
        (trained,) = build.workers.map([(learn, method)])
    else:
        trained = learn(method, progress=build.progress)
    space = Space(trained.vectors[choice.token])
    verdict = Verdict(
        choice.origin,
        int(space.has_vector.sum()),
        method,
        choice.level,
        len(choice.corpus),
        trained.epochs,
        space.mean_cosine(),
        trained.neighbour_accuracy,
    )
    if not trained.has_learned:
        more = ", or raise embeddings.epochs" if settings.epochs and trained.epochs else ""
        return replace(
            verdict,
            reason="The trained vectors learned nothing: they tell which items go together hardly "
            f"better than chance. Add playlists, listening or an item_vectors file{more}.",
        ), pd.DataFrame()
    ids, vectors = choice.item_ids[space.has_vector], space.unit[space.has_vector]
    return verdict, pd.DataFrame({"item_id": ids, "vector": list(vectors)})
