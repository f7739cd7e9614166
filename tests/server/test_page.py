"""The page, in a real Chromium."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import scrubgym
from tests.browser import browser  # noqa: F401
from tests.server.servers import CORPUS, TOKEN, bundle_of, solution

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture
def visit(browser):  # noqa: F811
    @contextmanager
    def visit(server, path="/web"):
        """The page must raise no error, open no dialog, and ask no other host for anything."""
        with browser.new_context() as context:
            context.set_default_timeout(60_000)
            page, troubles = context.new_page(), []
            page.on("pageerror", lambda error: troubles.append(error))
            page.on("dialog", lambda dialog: troubles.append(dialog.message) or dialog.dismiss())
            page.on("request", lambda r: r.url.startswith(server.url) or troubles.append(r.url))
            page.goto(server.url + path)
            settle(page)
            yield page
            assert troubles == []

    return visit


def settle(page):
    page.wait_for_selector("body[aria-busy=false]")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def start(page, env, task):
    page.get_by_label("Environment").select_option(env)
    page.locator("#task").select_option(task)
    press(page, "Start")


def figures(page, list_id):
    names, values = (page.locator(f"#{list_id} {tag}").all_inner_texts() for tag in ("dt", "dd"))
    return dict(zip(names, values, strict=True))


def test_a_table_is_mended_by_keyboard_alone(visit, drawn):
    here = scrubgym.make("employee_demo")
    first = here.reset(seed=7)
    mended = here.step({"action_type": "fill_dates", "column": "hired"})
    with visit(drawn, "/") as page:

        def keys(*presses):
            for key in presses:
                (page.keyboard.type if key.islower() or key.isdigit() else page.keyboard.press)(key)
                settle(page)

        keys("Tab", "employee", "Tab", "7", "Enter")
        expect(page.locator("#task-id")).to_have_text(first.task_id)
        assert page.locator("#brief").text_content() == first.brief.replace("`", "")
        expect(page.locator("#panel tbody tr")).to_have_count(first.row_count)

        keys("fill", "Tab", "hired", "Control+Enter")
        expect(page.locator("#panel .changed")).to_have_count(mended.rows_cleaned)
        assert figures(page, "totals")["last step"] == f"+{mended.reward:.3f}"
        assert figures(page, "parts")["correctness"] == "1.00"

        keys("Tab", "Tab", "Tab", "Enter")
        assert figures(page, "totals")["score"] == f"{here.score():.3f}"
        expect(page.locator("#panel")).to_contain_text(f"{mended.rows_cleaned} mended")
        while page.evaluate("document.activeElement.role") != "tab":
            keys("Tab")
        keys("ArrowRight")
        expect(page.get_by_role("tab", selected=True)).to_have_text("Answer: table")
        expect(page.locator("#panel tbody tr")).to_have_count(30)


def test_the_seed_picks_the_task(visit, drawn):
    with visit(drawn, "/json/web") as page:
        page.get_by_label("Seed").fill(str(seed := 2**70 + 1))
        press(page, "Start")
        here = scrubgym.make("easy_syntax_fix").reset(seed=seed)
        expect(page.locator("#task-id")).to_have_text(here.task_id)


def test_a_database_is_mended_in_sql(visit, stored):
    task = bundle_of("reconcile").task
    played = solution(scrubgym.make(env="sqlite", corpus=CORPUS), task, task_id=task.id)
    with visit(stored) as page:
        start(page, "sqlite", "reconcile")
        for query in ["SELEC", *(action["query"] for action, _ in played if "query" in action)]:
            page.locator("#query").fill(query)
            press(page, "Run")
            assert ("syntax error" in page.locator("#feedback").inner_text()) == (query == "SELEC")
        press(page, "Submit")
        assert figures(page, "totals")["score"] == "1.000"
        expect(page.locator("#panel")).to_contain_text("mended, 0 wrong")


def test_json_is_mended_in_an_editor(visit, stored):
    bundle = bundle_of("json_hard")
    with visit(stored) as page:
        start(page, "json", "json_hard")
        expect(page.locator("#repaired")).to_have_value(bundle.task.files["input.txt"].decode())
        press(page, "Submit")
        expect(page.locator("#panel")).to_contain_text("could not be graded")
        press(page, "Start")
        page.locator("#repaired").fill(bundle.private.files["answer.json"].decode())
        press(page, "Submit")
        assert set(figures(page, "parts").values()) == {"1.00"}


def test_markup_in_data_stays_text(visit, stored):
    with visit(stored) as page:
        start(page, "sqlite", "clean")
        page.locator("#query").fill(
            f"CREATE VIEW [{MARKUP}] AS SELECT '{MARKUP}' [{MARKUP}]; SELECT * FROM [{MARKUP}]"
        )
        press(page, "Run")
        assert page.locator("#panel :is(th, td)").all_text_contents() == [MARKUP] * 2
        page.get_by_role("tab", name=MARKUP).click()
        assert page.locator("#panel :is(th, td)").all_text_contents() == [MARKUP] * 2
        expect(page.locator("#feedback")).to_contain_text(MARKUP)
        expect(page.locator("img, :not(li) > b")).to_have_count(0)


def test_a_locked_page_asks_for_the_token_and_never_shows_the_answer(visit, locked):
    with visit(locked) as page:
        expect(page.get_by_role("alert")).to_contain_text("needs its token")
        page.get_by_label("Token").fill(TOKEN)
        press(page, "Unlock")
        expect(page.get_by_label("Seed")).to_be_disabled()
        start(page, "tabular", "table_easy")
        page.locator("#params").fill("{oops")
        press(page, "Apply")
        expect(page.get_by_role("alert")).to_contain_text("params are not JSON")
        assert figures(page, "totals")["so far"] == "sealed"
        press(page, "Submit")
        assert figures(page, "totals")["score"] == "0.000"
        assert not [tab for tab in page.get_by_role("tab").all_inner_texts() if "nswer" in tab]
