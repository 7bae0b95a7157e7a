"""The reports in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from earspan.report.figures.catalogue import OF_MANY
from earspan.scaffold import init_project
from tests.report.projects import HOSTILE, page_file, specs
from tests.support import build, shared, value

pytestmark = pytest.mark.slow
PHONE = {"width": 360, "height": 740}
# For each panel of a figure, how many of its data marks take up room.
MARKS = """figure =>
    [...figure.querySelectorAll('.role-scope .role-scope[class$=_group]')].map(panel =>
    [...panel.querySelectorAll('.role-mark:is(.mark-symbol, .mark-rect) > path')]
        .filter(mark => mark.getBBox().width * mark.getBBox().height > 0).length)"""
# For each figure, what the tooltip shows when the pointer is on the first mark of each layer.
TOOLTIPS = """() => Object.fromEntries([...document.querySelectorAll('figure')].map(figure => [
    figure.id,
    [...figure.querySelectorAll('.role-mark > :first-child')].flatMap(mark => {
        if (!mark.__data__?.tooltip) return [];
        mark.dispatchEvent(new MouseEvent('click', {bubbles: true}));
        return [document.querySelector('#vg-tooltip-element').textContent];
    })]))"""


@pytest.fixture(scope="module")
def hetrec(tmp_path_factory):
    data = shared("data/hetrec2011-lastfm-2k")
    folder = init_project(tmp_path_factory.mktemp("hetrec"), [str(data)]).project.root
    build(folder)
    return folder


@pytest.fixture
def visit(page):
    """Opens a project's report. Any request, warning or error then fails the test."""
    trouble = []

    def open_report(folder):
        address = page_file(folder).as_uri()
        page.on("request", lambda r: r.url == address or trouble.append(r.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.goto(address)
        page.wait_for_selector("body[data-drawn]")

    yield open_report
    assert trouble == []


def test_the_demo_has_every_figure(demo):
    assert len(specs(demo)) == sum(map(len, OF_MANY.values()))


@pytest.mark.parametrize("project", ["demo", "hetrec", "person", "crowd"])
def test_every_chart_is_drawn_on_a_desk_and_on_a_phone(project, request, page, visit):
    folder = request.getfixturevalue(project)
    expected = specs(folder)
    assert len(expected) >= 6
    visit(folder)
    for size in (page.viewport_size, PHONE):
        page.set_viewport_size(size)
        page.wait_for_selector(f"body[data-drawn='{page.evaluate('document.body.clientWidth')}']")
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]
        for name, spec in expected.items():
            figure = page.locator(f"figure#{name}")
            marks = figure.evaluate(MARKS)
            assert len(marks) == len(spec["vconcat"][0]["concat"]), name
            assert all(marks), name
            chart = figure.locator(".chart svg")
            assert "NaN" not in chart.inner_html(), name
            # Not shrunk to fit, which would make its text small.
            assert chart.bounding_box()["width"] > 0.97 * float(chart.get_attribute("width")), name
    assert page.evaluate("window.broken_into") is None
    assert page_file(folder).stat().st_size < 3_000_000


def test_tooltips_data_and_saved_figures_keep_names_as_text(crowd, page, visit):
    visit(crowd)
    figure = page.locator("#popular_tags")
    tags = [row["tag"] for row in specs(crowd)["popular_tags"]["data"]["values"]]
    for name in HOSTILE[:2]:
        figure.locator(".role-mark.mark-symbol path").nth(tags.index(name)).hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(name)
    figure.get_by_text("Data", exact=True).click()
    expect(figure.get_by_role("cell", name=HOSTILE[0])).to_be_visible()
    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as download:
            figure.get_by_role("button", name=f"Save {kind}").click()
        saved[download.value.suggested_filename] = download.value.path().read_bytes()
    assert saved["popular_tags.png"].startswith(b"\x89PNG")
    assert b"Simulated data" in saved["popular_tags.svg"]
    assert b"&lt;/script&gt;" in saved["popular_tags.svg"]
    assert b"<script" not in saved["popular_tags.svg"]
    assert page.evaluate("window.broken_into") is None


def test_every_answer_has_a_picture_and_every_link_a_target(demo, page, visit):
    visit(demo)
    expect(page.locator(".answer svg").first).to_be_in_viewport()
    assert page.locator(".answer svg").count() == page.locator(".answer").count() > 4
    for target in page.eval_on_selector_all("a", "links => links.map(link => link.hash)"):
        assert page.locator(target).count() == 1, target
    page.locator("#answer-programmed_breadth").get_by_role("link").click()
    expect(page.locator("section:has(#channels) h2")).to_be_in_viewport()


@pytest.mark.parametrize("project", ["demo", "person"])
def test_tooltips_hold_no_raw_value(project, request, page, visit):
    visit(request.getfixturevalue(project))
    tips = page.evaluate(TOOLTIPS)
    assert len(tips) == len(specs(request.getfixturevalue(project)))
    for name, texts in tips.items():
        assert texts, name
        assert not [text for text in texts if re.search(r"\d{13}|null|NaN|undefined", text)], name


def test_a_tap_opens_a_tooltip_also_on_a_labelled_point(demo, page):
    phone = page.context.browser.new_page(viewport=PHONE, has_touch=True, is_mobile=True)
    phone.goto(page_file(demo).as_uri())
    phone.wait_for_selector("body[data-drawn]")
    ring = phone.locator("#tags_by_volume .role-scope .role-scope .mark-symbol").nth(1)
    ring = ring.locator("path").first
    tag = ring.evaluate("mark => mark.__data__.datum._name")
    ring.tap(force=True)
    expect(phone.locator("#vg-tooltip-element.visible")).to_contain_text(tag)
    phone.close()


def test_a_figures_query_can_be_copied(crowd, page, visit):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    visit(crowd)
    page.locator("#saturation").get_by_role("button", name="Copy SQL").click()
    expect(page.locator("#saturation").get_by_role("button", name="Copied")).to_be_visible()
    query = value(crowd, "SELECT query FROM report WHERE name = 'saturation'")
    assert page.evaluate("navigator.clipboard.readText()") == query
