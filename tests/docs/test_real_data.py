"""docs/real-data.md: its commands give its figures, as far as those rest on no trained vectors."""

import re
import shlex

import pytest

from tests.support import CHECKOUT, build, rows, shared

STUDIES = (CHECKOUT / "docs/real-data.md").read_text("utf-8").split("\n## ")[1:]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "places", "line"),
    [
        (0, [0, 1], "| {} | {:.1%} | {:.1%} | {:.1%} |"),
        (1, [0, 1, 2], "| {} | {} | {:.2f} ({:.2f} to {:.2f}) | {:.2f} | {:.2f} to {:.2f} |"),
        (2, [2], "| `{}` | {:,} | {:.2f} ({:.2f} to {:.2f}) |"),
    ],
)
def test_the_tables_are_what_the_commands_give(tmp_path, monkeypatch, cli, study, places, line):
    for data in shared("data").iterdir():
        (tmp_path / data.name).symlink_to(data)
    monkeypatch.chdir(tmp_path)
    script = re.search(r"(?s)```sh\n(.*?)```", STUDIES[study])[1].replace("\\\n", "")
    init, _, (_, project, query) = map(shlex.split, script.split("earspan ")[1:])
    assert cli(*init)[0] == 0
    build(tmp_path / project, up_to=re.findall(r"FROM (\w+)", query))
    found = rows(tmp_path / project, query)
    assert [line.format(*found[at]) in STUDIES[study] for at in places] == [True] * len(places)
