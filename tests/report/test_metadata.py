"""What Dagster is given to show."""

import base64
import re
import shutil

from earspan.assets.registry import STEPS, TABLES
from earspan.assets.step import Build
from earspan.orchestration import metadata
from earspan.project import Project
from earspan.report.figures.catalogue import KEY_FIGURES
from earspan.sources.staging import Staging
from earspan.store.working import open_working_database
from tests.support import quiet


def shown(folder, *tables):
    project = Project.open(folder)
    with open_working_database(project) as db:
        build = Build(db, project.settings, Staging(project, quiet), quiet)
        return [metadata.figures(build, TABLES[name]) for name in tables]


def test_a_key_figure_reads_only_what_is_built_before_it():
    built = {}
    for step in STEPS:
        own = {table.name for table in step.tables}
        built |= dict.fromkeys(own, own.union(*(built[name] for name in step.reads)))
    for table, figure in KEY_FIGURES.items():
        assert set(figure.reads) <= built[table], table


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
