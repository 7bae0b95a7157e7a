import re
import runpy

import pytest

from earspan.assets.registry import TABLES
from earspan.quality.suites import BOUNDARIES, our_suite
from tests.support import CHECKOUT

PAGES = [*CHECKOUT.glob("*.md"), *(CHECKOUT / "docs").rglob("*.md")]


def test_generated_pages_are_up_to_date():
    for file, text in runpy.run_path(CHECKOUT / "docs/generate.py")["pages"]().items():
        assert file.read_text(encoding="utf-8") == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_checks_page_names_exactly_what_great_expectations_runs():
    page = (CHECKOUT / "docs/checks.md").read_text("utf-8")
    opening = page.partition("## What Great Expectations runs")[2].partition("Each has a suite")[0]
    assert re.findall(r"`(\w+)`", opening) == [*BOUNDARIES]
    run = {own.type for name in BOUNDARIES for own in our_suite(TABLES[name]).expectations}
    assert {*re.findall(r"`(expect_\w+)`", page)} == run


def test_the_index_leads_to_every_page():
    linked = re.findall(r"\(([\w-]+\.md)", (CHECKOUT / "docs/README.md").read_text("utf-8"))
    assert {"README.md", *linked} == {page.name for page in (CHECKOUT / "docs").glob("*.md")}
