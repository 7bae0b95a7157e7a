"""Which suites a table must pass, and on which of its rows."""

from collections.abc import Iterator, Sequence

from earspan.project import Project
from earspan.quality import validation
from earspan.quality.results import Result
from earspan.quality.suites import OURS, suites_of
from earspan.sql.schema import Table
from earspan.store.database import Connection


def run_suites(
    db: Connection, project: Project, table: Table, written: str | None, before: Sequence[Result]
) -> Iterator[Result]:
    """`written` is a query for the rows that are new since the results `before`, if any are.

    The other rows are left out only where they have passed the suite as it now reads.
    """
    for suite in suites_of(project, table):
        earlier = [
            r for r in before if (r.table_name, r.suite_digest) == (table.name, suite.digest)
        ]
        earlier = [result for result in earlier if result.check_name == suite.check_name]
        if earlier and not written and not any(result.stops_run for result in earlier):
            yield from earlier
            continue
        has_passed = earlier and all(result.passed for result in earlier)
        rows = written if written and has_passed else f"FROM main.{table.name}"
        if suite.check_name == OURS:
            yield from validation.on_a_sample(db, table, suite, rows, project.settings.seed)
        else:
            yield from validation.on_every_row(db, table, suite, rows, project.settings)
