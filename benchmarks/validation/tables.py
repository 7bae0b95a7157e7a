"""Scoring the trials of some worlds, as Markdown tables."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from benchmarks.validation.trial import Trial
from benchmarks.validation.worlds import WORLDS

Trials = Mapping[str, Sequence[Trial]]


def _verdicts(trials: Trials) -> pd.DataFrame:
    rows = [
        (name, answer.question, WORLDS[name].planted[answer.question] or "none", answer.verdict)
        for name, own in trials.items()
        for trial in own
        for answer in trial.answers
    ]
    said = pd.DataFrame(rows, columns=["world", "question", "truth", "verdict"])
    found = said["verdict"] == said["truth"]
    false = said["verdict"].isin(["higher", "lower", "mixed"]) & ~found
    return said.assign(found=found, false=false, cannot_tell=said["verdict"] == "cannot_tell")


def _intervals(trials: Trials) -> pd.DataFrame:
    """`covered` is NaN for one that is withheld."""
    rows = [(name, *row) for name, own in trials.items() for t in own for row in t.intervals]
    numbers = ["estimate", "low", "high", "truth"]
    found = pd.DataFrame(rows, columns=["world", "probe", *numbers])
    found[numbers] = found[numbers].astype(float)
    truth = found["truth"].fillna(found.groupby(["world", "probe"])["estimate"].transform("mean"))
    covered = 1.0 * truth.between(found["low"], found["high"])
    return found.assign(covered=covered.where(found["low"].notna()))


def by_subject(trials: Trials) -> str:
    intervals, verdicts = _intervals(trials), _verdicts(trials)
    rows = []
    for subject, said in verdicts.groupby(verdicts["world"].str.partition(":")[0], sort=False):
        absent, planted = said[said["truth"] == "none"], said[said["truth"] != "none"]
        covered = intervals["covered"][intervals["world"].isin(said["world"])].dropna()
        shares = absent["false"], absent["cannot_tell"], planted["found"], covered
        rows.append([str(subject), *(f"{own.mean():.1%} of {len(own):,}" for own in shares)])
    return _table(["Subject", "False claims", "Cannot tell", "Found", "Coverage"], rows)


def by_world(trials: Trials) -> str:
    intervals, rows = _intervals(trials), []
    for name, of_world in _verdicts(trials).groupby("world", sort=False):
        first, last = (
            [str(name), str(len(trials[name]))],
            "; ".join(_coverage(intervals, str(name))),
        )
        for (question, truth), said in of_world.groupby(["question", "truth"], sort=False):
            false, found, cannot_tell = said[["false", "found", "cannot_tell"]].mean()
            cells = [f"{false:.0%}", f"{cannot_tell:.0%}", f"{found:.0%}" * (truth != "none")]
            rows.append([*first, f"`{question}`: {truth}", *cells, last])
            first, last = ["", ""], ""
    titles = ["World", "Seeds", "Truth", "False claims", "Cannot tell", "Found", "Coverage (bias)"]
    return _table(titles, rows)


def _coverage(intervals: pd.DataFrame, world: str) -> Iterator[str]:
    for name, probed in intervals[intervals["world"] == world].groupby("probe", sort=False):
        withheld, bias = (
            probed["covered"].isna().mean(),
            (probed["estimate"] - probed["truth"]).mean(),
        )
        if withheld > 1 / 2:
            yield f"{name} withheld in {withheld:.0%}"
        else:
            yield f"{name} {probed['covered'].mean():.0%}" + f" ({bias:+.3f})" * pd.notna(bias)


def _table(titles: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (titles, ["---"] * len(titles), *rows))
