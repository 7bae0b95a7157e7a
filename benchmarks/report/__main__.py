"""The page's size and the step's cost as a built project's users are copied up to a million.

python -m benchmarks.report DIR
"""

import json
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from earspan.assets.registry import OPTIONAL_TABLES, TABLES
from earspan.project import Project
from earspan.report.contents import contents
from earspan.store import writing
from earspan.store.database import Connection, scalar
from earspan.store.working import expose_settings, open_working_database

USERS = 1_000_000
# Only the page of a single listener reads the events.
PER_USER = ("user_diversity", "user_level_diversity")
# Scaled too, so that no bin, cell or tag is withheld any more.
COUNTS = {
    **dict.fromkeys(("volume_curves", "channel_joint", "stability_transitions"), "users"),
    **{"stability": "users", "distributions": "nodes", "tag_diversity": "richness"},
}


def measure(db: Connection, floor: int) -> None:
    start = time.process_time()
    size = len(json.dumps(list(contents(db, floor))))
    users = scalar(db, "SELECT count(*) FROM user_diversity")
    seconds = time.process_time() - start
    print(f"{users:>10,} users {size / 1e6:6.2f} MB {seconds:6.1f} CPU-seconds")


with TemporaryDirectory() as scratch:
    project = Project.open(shutil.copytree(sys.argv[1], Path(scratch) / "copy"))
    floor = project.settings.comparisons.min_group_size
    with open_working_database(project) as db:
        expose_settings(db, project.settings)
        for name in OPTIONAL_TABLES:
            writing.ensure(db, TABLES[name])
        measure(db, floor)
        copies = -(-USERS // scalar(db, "SELECT users FROM dataset"))
        for name in PER_USER:
            db.execute(
                f"CREATE OR REPLACE TABLE {name} AS SELECT * EXCLUDE (n) "
                f"REPLACE (user_id || '-' || n AS user_id) FROM {name}, range({copies}) AS _(n)"
            )
        for name, count in COUNTS.items():
            db.execute(f"UPDATE {name} SET {count} = {count} * {copies}")
        measure(db, floor)
