"""The simulated service's three rankers. They know its files so far, and nobody's true taste."""

import numpy as np
import pandas as pd

from earspan.errors import EarspanError
from earspan.measures import training
from earspan.measures.arrays import Floats, Matrix, matrix
from earspan.measures.corpus import Corpus
from earspan.measures.rankers.inputs import Listeners, Ranker, Songs
from earspan.measures.rankers.learned import Learned, TooFewExamplesError
from earspan.measures.rankers.simple import Popularity, Relevance
from earspan.settings.measures import Embeddings
from earspan.sources.simulation.catalogue import Catalogue

ARMS = ("popularity", "relevance", "learned")
# The learned ranker is taught to foresee this much of the most recent listening.
FORESEEN = pd.Timedelta(days=28)
EPOCHS = 10
TOO_LITTLE = "The experiment's rankers have too little to learn from. Raise"


def train_arms(
    past: pd.DataFrame, users: pd.DataFrame, catalogue: Catalogue, seed: int
) -> tuple[dict[str, Ranker], Listeners]:
    """Each arm's ranker, and what they know of the listeners."""
    songs = pd.Index(catalogue.song_ids)

    def listeners_in(events: pd.DataFrame) -> Listeners:
        streams = events[~events["skipped"]]
        user = pd.Index(users["user_id"]).get_indexer(pd.Index(streams["user_id"]))
        song = songs.get_indexer(pd.Index(streams["item_id"]))
        plays = matrix(user, song, np.ones(len(user)), (len(users), len(songs)))
        return Listeners(plays, pd.factorize(users["country"], sort=True)[0])

    vectors, tags = _vectors(catalogue.playlists, songs, seed), _tags(catalogue.item_tags, songs)
    recent = past["played_at"] > past["played_at"].max() - FORESEEN
    now, earlier, later = map(listeners_in, (past, past[~recent], past[recent]))
    known, known_earlier = (Songs.of(then.plays, vectors, tags) for then in (now, earlier))
    try:
        learned = Learned.fit(known_earlier, earlier, later.plays, seed=seed, repeats=True)
    except TooFewExamplesError:
        raise EarspanError(f"{TOO_LITTLE} users or sessions_per_year.") from None
    rankers: tuple[Ranker, ...] = (Popularity(known), Relevance(known), learned.on(known))
    return dict(zip(ARMS, rankers, strict=True)), now


def _vectors(playlists: pd.DataFrame, songs: "pd.Index[str]", seed: int) -> Floats:
    usual = Embeddings()
    playlist = pd.factorize(playlists["playlist_id"])[0]
    corpus = Corpus(playlist, songs.get_indexer(pd.Index(playlists["item_id"])), playlist)
    corpus = corpus.learnable(usual.min_count, usual.min_listeners)
    if not len(corpus):
        raise EarspanError(f"{TOO_LITTLE} playlists.")
    recipe = usual.model_dump(include={"method", "dimensions", "window"})
    return training.train(corpus, len(songs), **recipe, epochs=EPOCHS, seed=seed).vectors


def _tags(item_tags: pd.DataFrame, songs: "pd.Index[str]") -> Matrix:
    tag, names = pd.factorize(item_tags["tag"].str.lower(), sort=True)
    song = songs.get_indexer(pd.Index(item_tags["item_id"]))
    return matrix(song, tag, item_tags["strength"], (len(songs), len(names)))
