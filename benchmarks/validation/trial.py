"""One seed of one world, run as a user's project is: files, init, steps, checks, answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

import numpy as np
import pandas as pd

from earspan.answers.verdict import Answer
from earspan.assets.answers import answers
from earspan.assets.core.build import open_build
from earspan.assets.core.runner import run_asset
from earspan.assets.registry import with_upstream
from earspan.scaffold import init_project


@dataclass(frozen=True)
class Simulated:
    # By the name of the plain input.
    files: Mapping[str, pd.DataFrame]
    # True values that depend on the seed, by the name of the probe.
    truths: Mapping[str, float] = field(default_factory=dict)
    # Only what describes the data, such as an experiment's intended allocation.
    settings: Sequence[str] = ()


@dataclass(frozen=True)
class Probe:
    """A query for an estimate and the two ends of its interval. Each row is one interval."""

    name: str
    query: str
    # None if the world gives it. If neither does, the mean over seeds stands in.
    truth: float | None = None


@dataclass(frozen=True)
class World:
    name: str
    simulate: Callable[[np.random.Generator], Simulated]
    # The module of earspan.answers. Only the tables that it reads are built, and `also_builds`.
    subject: ModuleType
    # For each question, or `QUESTION, SUBJECT`: higher or lower where that is planted, and None
    # where there is no effect.
    planted: Mapping[str, str | None]
    probes: Sequence[Probe] = ()
    also_builds: Sequence[str] = ()


@dataclass(frozen=True)
class Trial:
    answers: list[Answer]
    # probe, estimate, low, high, truth
    intervals: list[tuple[str, float | None, float | None, float | None, float | None]]


def run(world: World, seed: int) -> Trial:
    simulated = world.simulate(np.random.default_rng([seed, *world.name.encode()]))
    with TemporaryDirectory() as temporary:
        inputs = Path(temporary) / "input"
        inputs.mkdir()
        for name, rows in simulated.files.items():
            rows.to_parquet(inputs / f"{name}.parquet", index=False)
        project = init_project(inputs.parent, [str(inputs)], simulated.settings).project
        with project.locked(_quiet), open_build(project, _quiet, ()) as build:
            for asset in with_upstream(*world.subject.READS, *world.also_builds):
                if failures := run_asset(asset, build, "validation").failures:
                    raise AssertionError(f"{world.name}, seed {seed}: {failures}")
            db = build.handed_to(answers).db
            intervals = [
                (probe.name, *row, simulated.truths.get(probe.name, probe.truth))
                for probe in world.probes
                for row in db.execute(probe.query).fetchall()
            ]
            asked = [
                answer._replace(question=name)
                for answer in world.subject.answers(db)
                for name in (answer.question, f"{answer.question}, {answer.subject}")
                if name in world.planted
            ]
            return Trial(asked, intervals)


def _quiet(message: str) -> None:
    pass
