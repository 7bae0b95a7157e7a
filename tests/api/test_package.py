import doctest
import subprocess
import sys

import pytest

from earspan import api
from tests.support import CHECKOUT

HEAVY = {"dagster", "gensim", "great_expectations"}
NUMERIC = {"numba", "scipy", "pandas", "altair", "sklearn"}
MEASURE = """
import earspan, pandas as pd
events = pd.DataFrame({"user_id": 1, "item_id": [1, 2]})
earspan.walk_diversity(events, pd.DataFrame({"item_id": [1], "tag": "a"}))
earspan.gs_score(events, pd.DataFrame({"item_id": [1, 2], "v0": [1, 0], "v1": [0, 1]}))
"""


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["-c", "import earspan"], HEAVY | NUMERIC | {"duckdb"}),
        (["-m", "earspan", "--help"], HEAVY | NUMERIC),
        pytest.param(["-c", MEASURE], HEAVY, marks=pytest.mark.slow),
    ],
    ids=["import", "help", "measure"],
)
def test_only_what_is_needed_is_imported(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "earspan" in imported
    assert not imported & unwanted


def test_the_examples_show_what_happens():
    page = doctest.testfile(str(CHECKOUT / "docs/python.md"), module_relative=False)
    for failed, attempted in (page, doctest.testmod(api)):
        assert failed == 0 < attempted
