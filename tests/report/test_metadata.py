"""What Dagster is given to show."""

import base64
import re
import shutil

from earspan.assets import metadata
from earspan.assets.registry import TABLES, with_upstream
from earspan.report.figures.catalogue import KEY_FIGURES
from tests.support import opened


def shown(folder, *tables):
    with opened(folder) as build:
        return [metadata.figures(build, TABLES[name]) for name in tables]


def test_a_key_figure_reads_only_what_is_built_before_it():
    for table, figure in KEY_FIGURES.items():
        built = {name for asset in with_upstream(table) for name in asset.names}
        assert set(figure.reads) <= built, table


def test_a_figure_is_drawn_once_and_numbers_stay_numbers(crowd, tmp_path, monkeypatch):
    folder = shutil.copytree(crowd, tmp_path / "copy")
    users, report = shown(folder, "user_diversity", "report")
    image = re.fullmatch(r"!\[.*\]\(data:image/png;base64,(.*)\)", users["figure"].value)[1]
    assert base64.b64decode(image).startswith(b"\x89PNG")
    assert isinstance(users["median gs_score"], float)
    assert isinstance(report["figures"], int)
    assert report["report"].value == str(folder / "report/index.html")
    monkeypatch.delattr(metadata, "png")
    assert shown(folder, "user_diversity") == [users]


def test_one_persons_listening_is_not_drawn_in_dagster(person, tmp_path):
    folder = shutil.copytree(person, tmp_path / "copy")
    assert not any("figure" in found for found in shown(folder, "user_diversity", "tag_diversity"))
