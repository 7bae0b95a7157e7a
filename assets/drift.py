"""Whether new listening looks like what came before."""

import pandas as pd

from earspan.assets.step import Build, Step
from earspan.measures.drift import Period, verdicts
from earspan.sql import files
from earspan.sql.database import records
from earspan.sql.tables.drift import PARTITION_DRIFT


def _write(build: Build) -> None:
    days = [Period(**row) for row in records(build.db, files.query("daily_totals"))]
    build.replace(PARTITION_DRIFT, pd.DataFrame(map(vars, verdicts(days))))


GROUPS = {
    "overview": (Step((PARTITION_DRIFT,), _write, reads=files.tables_read_by("daily_totals")),)
}
