"""docs/team.md, followed as it is written."""

import re
import runpy
import shlex

import dagster as dg
import pandas as pd
import pytest

from tests.support import CHECKOUT, rows

BLOCKS = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", (CHECKOUT / "docs/team.md").read_text("utf-8")))


def materialize_all(folder):
    defs = runpy.run_path(str(folder / "definitions.py"))["defs"]
    months = defs.resolve_assets_def("interactions").partitions_def.get_partition_keys()
    ends = {"start": months[0], "end": months[-1]}
    tags = {f"dagster/asset_partition_range_{end}": month for end, month in ends.items()}
    job = defs.resolve_implicit_global_asset_job_def()
    with dg.DagsterInstance.ephemeral() as instance:
        return job.execute_in_process(instance=instance, tags=tags, raise_on_error=False)


@pytest.mark.slow
def test_the_asset_follows_the_warehouse_and_the_suite_guards_both(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    for line in BLOCKS["sh"].splitlines():
        assert cli(*shlex.split(line)[1:])[0] == 0
    project, output = tmp_path / "music", tmp_path / "broad.parquet"
    (tmp_path / "definitions.py").write_text(BLOCKS["python"])
    (project / "expectations").mkdir()
    (project / "expectations/interactions.json").write_text(BLOCKS["json"])

    assert materialize_all(tmp_path).success
    broad = rows(project, "SELECT user_id FROM user_diversity WHERE diversity_percentile > 90")
    assert sorted(pd.read_parquet(output)["user_id"]) == sorted(user for (user,) in broad) != []

    output.unlink()
    events = pd.read_csv(project / "input/events.csv")
    events.loc[0, "ms_played"] = 3_600_001
    events.to_csv(project / "input/events.csv", index=False)
    assert not materialize_all(tmp_path).success
    assert not output.exists()
    failed = "SELECT check_name, observed FROM check_results WHERE NOT passed"
    assert rows(project, failed) == [("user_suite", 1)]
