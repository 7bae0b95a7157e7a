"""What the page holds, and what it must not."""

import html
import re
import shutil

import pytest

from earspan import EarspanError, connect
from earspan.project import Project
from earspan.report.findings import findings
from earspan.report.page import publish_page
from earspan.store.working import open_working_database
from tests.report.projects import page_file, page_without_vega, specs
from tests.support import build, change_setting, project_from, rows


def text_of(folder):
    body = re.sub(r"<(script|style).*?</\1>", "", page_file(folder).read_text(), flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", "", body)).replace("\xa0", " ")


def summary(folder):
    with connect(folder) as db:
        return {heading.split()[0]: lines for heading, lines in findings(db).items()}


def test_the_page_opens_with_the_terminals_findings(crowd):
    text, said = text_of(crowd), summary(crowd)
    places = [text.index(line) for line in ("Simulated data.", *said["Findings"], said["Data"][0])]
    assert places == sorted(places)
    assert all(line in text for line in said["Not"])
    answers = [sentence for (sentence,) in rows(crowd, "SELECT sentence FROM answers")]
    assert set(answers) <= set(said["Findings"])
    for line in set(said["Findings"]) - set(answers):
        assert line.startswith("Before trusting") or "n = " in line
        assert "95% interval" in line or "Before" in line or "within a session" in line
    assert all("Simulated" in spec["title"]["subtitle"] for spec in specs(crowd).values())


def test_no_user_is_named(crowd, person):
    assert "user99999" in " ".join(summary(crowd)["Data"])
    assert not re.search(r"user\d{5}", page_without_vega(crowd))
    assert "hidden" not in page_without_vega(person).lower()
    assert "Simulated" not in text_of(person)


def test_names_add_no_markup(crowd, person):
    for folder in (crowd, person):
        page = page_without_vega(folder)
        assert "broken_into" in page
        assert not re.search(r"<(img|i|b)\b|<!--", page)
        assert page.count("<script") == page.count("</script") == len(specs(folder))


def test_a_small_groups_findings_stay_off_the_page(tmp_path):
    events = "user_id,item_id,plays\na,x,17\na,y,1\nb,x,2\n"
    build(project_from(tmp_path, events=events, item_tags="item_id,tag\nx,zydeco\ny,polka\n"))
    assert any("The median user" in line for line in summary(tmp_path)["Findings"])
    text = text_of(tmp_path)
    assert "fewer than 20 users" in text
    assert "The median user" not in text
    assert "zydeco" not in page_file(tmp_path).read_text()
    assert "The events have no times." in text


def test_a_warning_names_no_file(crowd, tmp_path):
    project = Project.open(shutil.copytree(crowd, tmp_path / "copy"))
    with open_working_database(project) as db:
        db.execute(
            "UPDATE check_results SET passed = false, message = 'See ' || (SELECT min(file) FROM "
            "ingest_ledger WHERE input = 'events') WHERE table_name = 'items'"
        )
        publish_page(project, db)
    assert "See a file of events" in text_of(project.root)
    assert "user00007" not in text_of(project.root)


def test_a_page_behind_its_inputs_says_so(crowd, tmp_path):
    assert "Out of date" not in text_of(crowd)
    folder = shutil.copytree(crowd, tmp_path / "copy")
    change_setting(folder, "min_group_size = 7", "min_group_size = 50")
    build(folder, only=["items"])
    assert "Out of date" in text_of(folder)


def test_a_project_without_a_report_has_no_findings_on_its_page(tmp_path):
    folder = project_from(tmp_path, events="user_id,item_id\nu,a\n")
    (folder / "report").write_text("my notes")
    with pytest.raises(EarspanError, match=r"index\.html cannot be written"):
        build(folder, only=["items"])
    assert rows(folder, "FROM items") == []
    assert (folder / "report").read_text() == "my notes"
    (folder / "report").unlink()
    build(folder, only=["items"])
    assert "No report yet" in text_of(folder)
    assert [file.name for file in (folder / "report").iterdir()] == ["index.html"]
