"""The report's sentences and figures. Publishing makes the page from them."""

import pandas as pd

from earspan.assets.step import Build, Step
from earspan.report.contents import contents, tables_read
from earspan.sql.tables.report import REPORT


def _write(build: Build) -> None:
    rows = pd.DataFrame(
        contents(build.db, build.settings.comparisons.min_group_size),
        columns=[column.name for column in REPORT.columns],
    )
    build.replace(REPORT, rows.assign(position=rows.index + 1))


GROUPS = {"overview": (Step((REPORT,), _write, reads=tables_read()),)}
