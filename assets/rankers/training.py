"""Training and tuning the rankers, listing their songs for every user, and testing them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from earspan.assets.core.asset import asset
from earspan.assets.core.build import Build
from earspan.assets.rankers import holdout
from earspan.assets.rankers.holdout import Past
from earspan.measures.arrays import Floats
from earspan.measures.rankers import evaluation
from earspan.measures.rankers.evaluation import GENERALIST, SEGMENTS, SPECIALIST, Trial, summary
from earspan.measures.rankers.learned import Learned, TooFewExamplesError
from earspan.measures.rankers.lineup import NO_ITEM, Lineup
from earspan.sql import files
from earspan.sql.rankers.tables import RANKED_LISTS, RANKER_CURVE, RANKER_EVALUATION, RANKER_SPLIT
from earspan.store.database import set_variables

Rows = Iterator[dict[str, object]]


@dataclass(frozen=True)
class Trained:
    lineup: Lineup
    # By re-ranker: its trade-off for each of SEGMENTS.
    trade_offs: dict[str, Floats] = field(default_factory=dict)
    validation_users: int = 0


def train(past: Past) -> Trained:
    """Learn and tune on the validation part, as it looked from the training part."""
    settings, early = past.build.settings, past.before_validation()
    lesson = early.panel(anywhere=True)
    past.build.progress("training the learned ranker")
    try:
        learned = Learned.fit(
            early.lineup.songs,
            lesson.listeners,
            lesson.later,
            seed=settings.seed,
            repeats=early.lineup.repeats,
        )
    except TooFewExamplesError:
        return Trained(past.lineup)
    past.build.progress("tuning the trade-offs")
    lineup = replace(past.lineup, learned=learned.on(past.lineup.songs))
    panel = early.panel() if settings.rankers.playlist else lesson
    trial = Trial.run(
        replace(early.lineup, learned=learned), panel, np.array(evaluation.TRADE_OFFS)
    )
    budget, fewest = settings.rankers.accuracy_budget, settings.comparisons.min_group_size
    trade_offs = {name: trial.tune(name, budget, fewest) for name in lineup.rerankers}
    for segment, given in (
        (SPECIALIST, settings.rankers.specialist_trade_off),
        (GENERALIST, settings.rankers.generalist_trade_off),
    ):
        if given != "tuned" and "diversity_aware" in trade_offs:
            trade_offs["diversity_aware"][segment] = given
    return Trained(lineup, trade_offs, len(panel.listeners))


def put_to_the_test(past: Past, trained: Trained) -> Trial:
    past.build.progress("testing the rankers")
    tried = np.unique(np.concatenate([evaluation.TRADE_OFFS, *trained.trade_offs.values()]))
    return Trial.run(trained.lineup, past.panel(), tried)


def evaluation_rows(trial: Trial, trained: Trained, fewest: int) -> Rows:
    for ranker, variants in trial.scores.items():
        tuned = trained.trade_offs.get(ranker)
        scores = variants[:, 0] if tuned is None else trial.at(ranker, tuned)
        for row in _by_segment(trial, scores, fewest):
            trade_off = np.nan
            if tuned is not None and row["segment"] != "all":
                trade_off = tuned[SEGMENTS.index(row["segment"])]
            yield row | {"ranker": ranker, "trade_off": trade_off}


def _curve_rows(trial: Trial, trained: Trained, fewest: int) -> Rows:
    for ranker in (name for name in trial.scores if name in trained.trade_offs):
        for variant, trade_off in enumerate(trial.trade_offs):
            for row in _by_segment(trial, trial.scores[ranker][:, variant], fewest):
                yield row | {"ranker": ranker, "trade_off": trade_off}


def _by_segment(trial: Trial, scores: Floats, fewest: int) -> Rows:
    for segment, members in trial.groups(fewest):
        baselines = {
            name: trial.scores[name][members, 0] if name in trial.scores else None
            for name in ("popularity", "learned")
        }
        yield {"segment": segment, **summary(scores[members], **baselines)}


def _write_lists(past: Past, trained: Trained) -> None:
    db = past.build.db
    lineup = replace(trained.lineup, repeats=past.build.settings.rankers.lists_repeat)
    db.execute("CREATE TEMP TABLE listed (ranker TEXT, user_index INT8, rank INT, item_index INT8)")
    for shard, (users, listeners) in enumerate(past.shards(), 1):
        past.build.progress(f"ranking: shard {shard}")
        for rows in lineup.blocks(len(users)):
            segment = past.segment[users[rows]]
            own = {name: tuned[segment, None] for name, tuned in trained.trade_offs.items()}
            parts = []
            for ranker, lists in lineup.lists(listeners[rows], own).items():
                row, variant, place = np.nonzero(lists != NO_ITEM)
                entries = {"user": users[rows][row], "rank": place + 1}
                parts.append(
                    pd.DataFrame({"ranker": ranker, **entries, "item": lists[row, variant, place]})
                )
            db.append("listed", pd.concat(parts))
    past.build.append(
        RANKED_LISTS,
        "FROM listed JOIN user_index USING (user_index) JOIN item_index USING (item_index) "
        "ORDER BY user_index, ranker, rank",
    )


@asset(
    *(RANKED_LISTS, RANKER_SPLIT, RANKER_EVALUATION, RANKER_CURVE),
    reads=holdout.READS,
    settings=holdout.SETTINGS,
    optional=True,
)
def ranked_lists(build: Build) -> None:
    fewest = build.settings.comparisons.min_group_size
    past = holdout.before_the_test(build)
    trained = train(past)
    _write_lists(past, trained)
    trial = put_to_the_test(past, trained)
    build.append(RANKER_EVALUATION, pd.DataFrame(evaluation_rows(trial, trained, fewest)))
    build.append(RANKER_CURVE, pd.DataFrame(_curve_rows(trial, trained, fewest)))
    set_variables(
        build.db,
        candidates=len(trained.lineup.candidates),
        repeats=trained.lineup.repeats,
        validation_users=trained.validation_users,
        test_users=len(trial.segment),
        no_early_vectors=past.no_vectors,
    )
    build.append(RANKER_SPLIT, files.query("rankers/counts"))
