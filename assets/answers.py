"""The answer to each question that the data can be asked."""

from types import ModuleType

import pandas as pd

from earspan.answers import channels, experiments, narrowness, outcomes, stability
from earspan.assets.step import Build, Step
from earspan.sql.tables.answers import ANSWERS

SUBJECTS: tuple[ModuleType, ...] = (narrowness, channels, stability, outcomes, experiments)


def _write(build: Build) -> None:
    rows = [answer for subject in SUBJECTS for answer in subject.answers(build.db)]
    build.replace(ANSWERS, pd.DataFrame(rows))


_READS = tuple(sorted({name for subject in SUBJECTS for name in subject.READS}))

GROUPS = {"overview": (Step((ANSWERS,), _write, reads=_READS),)}
