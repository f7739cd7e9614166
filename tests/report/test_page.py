"""The report, as Chromium shows it."""

import json
import re

import pytest

import scrubgym
from tests.browser import browser  # noqa: F401
from tests.report.agents import AGENT, MARKUP, STORED


@pytest.fixture(scope="module", autouse=True)
def data_docs(graded):
    """Made before the browser starts, whose event loop would be in Dagster's way."""
    scrubgym.leaderboard(graded / "corpus", data_docs=graded / "docs")
    return graded / "docs"


@pytest.fixture(scope="module")
def page(browser, graded):  # noqa: F811
    page = browser.new_page(offline=True)
    page.requested = []
    page.on("request", lambda request: page.requested.append(request.url))
    page.goto((graded / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    return page


def cells(table):
    rows = table.locator("tbody tr").all_inner_texts()
    return [[" ".join(cell.split()) for cell in row.split("\t")] for row in rows]


def output_diff(page, agent, task):
    return page.locator(".diffs").nth(agent).locator("> details", has_text=task)


def test_it_is_one_file_that_says_it_is_private_and_shows_data_as_text(page, graded):
    assert page.requested == [(graded / "report.html").as_uri()]
    assert "Private" in page.locator("header").inner_text()
    assert page.locator("#planted, script").count() == 0
    assert MARKUP in output_diff(page, 1, "json_hard").locator("pre").nth(1).inner_text()


def test_it_ranks_the_agents_under_the_ceiling(page):
    stored = json.loads((STORED / "results.json").read_text("utf-8"))
    rows = cells(page.locator(".ranking"))
    assert [(row[0], row[1][:5]) for row in rows] == [
        ("reference ceiling", "1.000"),
        ("heuristic", f"{stored['score']:.3f}"),
        (AGENT, f"{0.9 / 7:.3f}"),  # Of 10 wrong cells it mends all, and it spoils 1.
    ]
    assert "Not run here" in rows[0][-1]
    assert rows[2][-2:] == ["4 missing 2 unreadable", "-"]


def test_a_spoilt_cell_is_shown_with_its_row_and_the_expectations_that_it_failed(page):
    shown = output_diff(page, 1, "table_easy")
    assert cells(shown.locator("table").first) == [
        ["DIVISION row 1", "Commercial", MARKUP, "Commercial", "spoilt"]
    ]
    assert "EMP-32839" in shown.locator(".rows").inner_text()
    assert "DIVISION equals the answer" in shown.locator("li").all_inner_texts()


@pytest.mark.parametrize("task", ["table_hard", "clean", "normalize", "reconcile", "json_hard"])
def test_every_family_shows_units_that_differ_from_the_answer(page, task):
    units = cells(output_diff(page, 0, f"{task}-").locator("table").first)
    assert 1 <= len(units) <= 10
    assert [unit for unit in units if unit[2] == unit[3]] == []


@pytest.mark.parametrize("width", [360, 1280])
def test_the_page_itself_never_scrolls_sideways(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == width
    verdict = page.locator(".verdict").bounding_box()
    assert 0 <= verdict["x"] < verdict["x"] + verdict["width"] <= width


def test_the_count_of_wrong_units_adds_up_to_the_count_in_the_score(page):
    counts = [
        re.search(r"(?s)(\d+) after, which count as (\d+).*shown, of (\d+).*with (\d+) cov", text)
        for text in page.locator(".diffs > details", has_text="so these").all_inner_texts()
    ]
    assert counts
    for after, counted, listed, covered_up in (map(int, found.groups()) for found in counts):
        assert (after, counted) == (listed, listed + covered_up)


def test_data_docs_agree_with_the_grade_and_show_data_as_text(browser, data_docs):  # noqa: F811
    page = browser.new_page(offline=True)
    page.route("http*://**", lambda route: route.abort())  # They ask for styles and scripts.
    page.goto((data_docs / "index.html").as_uri())
    linked = page.locator("tbody tr:has(a)").all()
    failed = {
        row.locator("a").get_attribute("href"): row.inner_text().split()[-1] for row in linked
    }
    assert len(failed) == 7

    texts = []
    for file, count in failed.items():
        page.goto((data_docs / file).as_uri())
        texts.append(" ".join(page.locator("body").text_content().split()))
        assert re.search(r"Unsuccessful Expectations ?(\d+)", texts[-1])[1] == count
        assert page.locator("#planted").count() == 0
    assert sum(MARKUP in text for text in texts) == 1
    assert page.get_by_role("link", name="Home").get_attribute("href") == "index.html"
