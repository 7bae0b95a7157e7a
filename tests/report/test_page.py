"""What the page holds, and what it must not."""

import html
import json
import re
import shutil

import duckdb
import pytest

from earspan import EarspanError, connect
from earspan.assets.registry import TABLES
from earspan.project import Project
from earspan.report.findings import findings
from earspan.report.headlines import READS, headlines
from earspan.report.page import _bundled_vega, publish_page
from earspan.store import writing
from earspan.store.working import open_working_database
from tests.report.projects import page_file, page_without_vega, specs
from tests.support import build, change_setting, project_from, rows


def text_of(folder):
    body = re.sub(r"<(script|style).*?</\1>", "", page_file(folder).read_text(), flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", "", body)).replace("\xa0", " ")


def summary(folder):
    with connect(folder) as db:
        return {heading.split()[0]: lines for heading, lines in findings(db).items()}


def test_the_page_opens_with_the_terminals_answers(crowd):
    text, said = " ".join(text_of(crowd).split()), summary(crowd)
    places = [text.index(line) for line in ("Simulated data.", *said["Answers"], said["Data"][0])]
    assert places == sorted(places)
    assert all(sentence in text for (sentence,) in rows(crowd, "SELECT sentence FROM answers"))
    assert all("Simulated" in spec["title"]["subtitle"][0] for spec in specs(crowd).values())


def test_the_answers_are_few_and_use_no_term_of_art(crowd, person):
    terms = r"(?i)organic|programmed|herfindahl|gs-score|calibrat|interval|knee|n = |\w_\w"
    for folder in (crowd, person):
        said = summary(folder)
        assert sum(len(line.split()) for lines in said.values() for line in lines) < 380
        assert len(said.get("Not", [])) <= 1
        answers = "SELECT title, text, note FROM report WHERE kind = 'answer'"
        words = " ".join(part for row in rows(folder, answers) for part in row)
        assert words
        assert not re.search(terms, re.sub("“.*?”|experiment .* change", "", words))


@pytest.mark.parametrize(
    ("estimates", "verdict", "reply", "sureness"),
    [
        ((0.8, 0.78, 0.82), "lower", "is narrower", "Almost certainly not chance"),
        ((1.1, 1.01, 1.2), "higher", "is broader", "Probably not chance"),
        ((0.97, 0.9, 1.04), "no_clear_difference", "not clearly", "10% less and 4.0% more"),
    ],
)
def test_an_answer_is_said_in_its_own_direction(estimates, verdict, reply, sureness):
    with duckdb.connect() as db:
        writing.create(db, *(TABLES[name] for name in READS))
        db.execute(
            """INSERT INTO answers (question, subject, sentence, users, size, verdict,
                estimate, estimate_low, estimate_high)
            VALUES ('programmed_breadth', '', '', 50, '', ?, ?, ?, ?)""",
            [verdict, *estimates],
        )
        (row,) = headlines(db)
    assert reply in row["text"]
    assert sureness in row["note"]
    assert (json.loads(row["picture"])["at"] > 0) == (estimates[0] > 1)


def test_dropped_rows_add_up_after_an_exclusion(crowd, tmp_path, cli):
    folder = shutil.copytree(crowd, tmp_path / "copy")
    cli("exclude", folder, "--user", "user00003")
    build(folder)
    ledger = re.findall(r"<td>(\w+)</td>" + r"<td>([\d,]+)</td>" * 4, page_file(folder).read_text())
    counts = {name: [int(n.replace(",", "")) for n in numbers] for name, *numbers in ledger}
    assert all(read == kept + left_out for _, read, kept, left_out in counts.values())
    assert f"Rows left out of the events: {counts['events'][3]:,}." in text_of(folder)
    assert counts["events"][3] > 0


def test_no_user_is_named(crowd, person):
    assert "user99999" in " ".join(summary(crowd)["Warnings"])
    assert not re.search(r"user\d{5}", page_without_vega(crowd))
    assert "hidden" not in page_without_vega(person).lower()
    assert "Simulated" not in text_of(person)
    assert "cannot tell" not in text_of(person)


def test_names_add_no_markup(crowd, person):
    for folder in (crowd, person):
        page = page_without_vega(folder)
        assert "broken_into" in page
        assert not re.search(r"<(img|i|b)\b|<!--", page)
        assert page.count("<script") == page.count("</script") == len(specs(folder))


def test_a_small_groups_findings_stay_off_the_page(tmp_path):
    events = "user_id,item_id,plays\na,x,17\na,y,1\nb,x,2\n"
    build(project_from(tmp_path, events=events, item_tags="item_id,tag\nx,zydeco\ny,polka\n"))
    assert any("The median user" in line for line in summary(tmp_path)["Answers"])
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


def test_figures_that_cannot_be_drawn_cost_the_report_and_not_the_tables(
    crowd, tmp_path, monkeypatch
):
    folder = shutil.copytree(crowd, tmp_path / "copy")
    for bundle in folder.glob(".earspan/vega-*"):
        bundle.unlink()
    monkeypatch.setattr("earspan.report.page._BUNDLE", "raise SystemExit(3)")
    _bundled_vega.cache_clear()
    before = page_file(folder).read_bytes()
    with (
        connect(folder) as db,
        pytest.raises(EarspanError, match=r"tables are published.*status 3"),
    ):
        publish_page(Project.open(folder), db)
    assert page_file(folder).read_bytes() == before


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
