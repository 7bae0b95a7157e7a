import numpy as np
import pandas as pd
import pytest

from earspan import EarspanError
from earspan.sources.simulation import experiment
from earspan.sources.simulation.catalogue import make_catalogue
from earspan.sources.simulation.listeners import make_listeners
from earspan.sources.simulation.service import Service
from earspan.sources.simulation.simulator import simulate

DIALS = {"users": 90, "years": 1, "playlists": 600, "songs_per_style": 21, "top_k": 4}


@pytest.fixture(scope="module")
def simulation():
    return simulate(Service(**DIALS, experiment=True))


@pytest.fixture(scope="module")
def week(simulation):
    own = simulation.events[simulation.events["context"] == experiment.CONTEXT]
    return own.merge(simulation.assignments)


def test_the_rest_of_the_service_is_unchanged(simulation):
    without = simulate(Service(**DIALS))
    rest = simulation.events[simulation.events["context"] != experiment.CONTEXT]
    assert without.assignments is None
    pd.testing.assert_frame_equal(rest.reset_index(drop=True), without.events)
    pd.testing.assert_frame_equal(simulation.subscriptions, without.subscriptions)


def test_each_user_hears_the_top_k_of_seven_playlists_for_a_week(week):
    assert week["played_at"].between(week["started_at"], week["ended_at"], "left").all()
    assert (week["ended_at"] - week["started_at"] == pd.Timedelta(days=7)).all()
    assert week.groupby("user_id")["item_id"].nunique().max() <= 7 * 4
    songs = week.groupby("arm")["item_id"].nunique()
    assert songs["popularity"] == 7 * 4 < min(songs["relevance"], songs["learned"])


def test_personal_rankers_are_skipped_less(week):
    skipped = week.groupby("arm")["skipped"].mean()
    assert max(skipped["relevance"], skipped["learned"]) < skipped["popularity"] - 0.03


def test_rankers_see_only_earlier_events(monkeypatch):
    def stop(past, *_):
        raise LookupError(past["played_at"].max())

    monkeypatch.setattr(experiment, "train_arms", stop)
    with pytest.raises(LookupError, match="2023-05-31"):
        simulate(Service(**DIALS, experiment=True))


def test_listeners_respond_to_their_own_taste():
    service, rng = Service(users=200, generalists=0), np.random.default_rng(0)
    catalogue, listeners = make_catalogue(rng, 5, 0), make_listeners(rng, service)
    taste, start = listeners.taste[:, 0], experiment.first_moment(service)
    for style, skips in ((taste.argmax(axis=1), 0.1), (taste.argmin(axis=1), 0.45)):
        offered = np.broadcast_to(5 * style[:, None, None], (200, 7, 1))
        heard = experiment.respond(rng, offered, listeners, catalogue, start)
        assert heard["skipped"].mean() == pytest.approx(skips, abs=0.015)


@pytest.mark.parametrize("dials", [{"playlists": 0}, {"users": 1, "sessions_per_year": 0.01}])
def test_too_small_a_service_is_refused(dials):
    with pytest.raises(EarspanError, match="too little to learn from"):
        simulate(Service(**DIALS | dials, experiment=True))
