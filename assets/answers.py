"""What the data set holds, what it can answer, the answers, and the report that is made of them."""

from datetime import timedelta
from types import ModuleType

import pandas as pd

from earspan.answers import (
    adoption,
    attributes,
    channels,
    experiments,
    listener,
    narrowness,
    outcomes,
    stability,
)
from earspan.assets.core.asset import asset, sql_asset
from earspan.assets.core.build import Build
from earspan.assets.rankers.training import ranked_lists
from earspan.measures.drift import Period, verdicts
from earspan.report.contents import contents, tables_read
from earspan.sql import files
from earspan.sql.answers.overview import ANALYSES, BORROWED_COVERAGE, DATASET
from earspan.sql.answers.report import REPORT
from earspan.sql.answers.tables import ANSWERS
from earspan.sql.ingest.drift import PARTITION_DRIFT
from earspan.store.database import records, set_variables
from earspan.store.spans import EVERYTHING

SUBJECTS: tuple[ModuleType, ...] = (
    *(narrowness, channels, adoption, attributes),
    *(stability, outcomes, experiments, listener),
)
# Each gives rows of an analysis, what it lacks (NULL if nothing), and what it rests on.
VERDICTS = files.queries_in("answers/analyses")
# Sentences quote them.
_QUOTED = ("comparisons", "diversity", "experiments", "rankers")


def _needed(names: set[str]) -> tuple[str, ...]:
    return tuple(sorted(names - {"lacks", *ranked_lists.names}))


@asset(DATASET, reads=files.tables_read_by("answers/dataset"))
def dataset(build: Build) -> None:
    span = build.events.complete_months
    set_variables(build.db, complete_until=None if span == EVERYTHING else span.end - timedelta(1))
    build.append(DATASET, files.query("answers/dataset"))


@asset(PARTITION_DRIFT, reads=files.tables_read_by("ingest/daily_totals"))
def partition_drift(build: Build) -> None:
    days = [Period(**row) for row in records(build.db, files.query("ingest/daily_totals"))]
    build.append(PARTITION_DRIFT, pd.DataFrame(map(vars, verdicts(days))))


@asset(
    ANALYSES,
    reads=_needed({t for name in ("answers/lacks", *VERDICTS) for t in files.tables_read_by(name)}),
    settings=_QUOTED,
    may_read=ranked_lists,
)
def analyses(build: Build) -> None:
    build.temporary("lacks", files.query("answers/lacks"))
    rows = " UNION ALL ".join(f"({files.query(name)})" for name in VERDICTS)
    build.append(
        ANALYSES,
        "SELECT analysis, lack IS NULL AS available, coalesce(lack, basis) AS reason "
        f"FROM ({rows}) ORDER BY analysis",
    )


@asset(
    ANSWERS,
    reads=_needed({name for subject in SUBJECTS for name in subject.READS}),
    settings=("comparisons", "diversity.repeat_days", "diversity.adoption_days"),
)
def answers(build: Build) -> None:
    rows = [answer for subject in SUBJECTS for answer in subject.answers(build.db)]
    build.append(ANSWERS, pd.DataFrame(rows))


@asset(REPORT, reads=_needed({*tables_read()}), settings=_QUOTED, may_read=ranked_lists)
def report(build: Build) -> None:
    """Its sentences and figures. Publishing makes the page from them."""
    rows = pd.DataFrame(
        contents(build.db, build.settings.comparisons.min_group_size),
        columns=[column.name for column in REPORT.columns],
    )
    build.append(REPORT, rows.assign(position=rows.index + 1))


borrowed_coverage = sql_asset(BORROWED_COVERAGE, "answers/borrowed_coverage", settings=("borrows",))
ASSETS = (dataset, partition_drift, borrowed_coverage, analyses, answers, report)
