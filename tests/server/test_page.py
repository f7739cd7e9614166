"""The page, in a real Chromium."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import scrubgym
from scrubgym.tables.operations import OPERATIONS
from tests.browser import browser  # noqa: F401
from tests.server.servers import CORPUS, TOKEN, bundle_of, serving, solution

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture
def visit(browser):  # noqa: F811
    @contextmanager
    def visit(server, path="/web"):
        """The page must raise no error, and ask no other host for anything.

        It must ask only the questions that `page.answers` has an answer for.
        """
        with browser.new_context() as context:
            context.set_default_timeout(60_000)
            page, troubles = context.new_page(), []
            page.on("pageerror", lambda error: troubles.append(error))
            page.answers = []

            def answer(dialog):
                if not page.answers:
                    troubles.append(dialog.message)
                dialog.accept() if page.answers and page.answers.pop() else dialog.dismiss()

            page.on("dialog", answer)
            page.on("request", lambda r: r.url.startswith(server.url) or troubles.append(r.url))
            page.goto(server.url + path)
            settle(page)
            yield page
            assert (troubles, page.answers) == ([], [])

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


def steps_left(page):
    return int(figures(page, "totals")["steps left"])


def run(page, query):
    page.locator("#query").fill(query)
    press(page, "Run")


def cells(page):
    return page.locator("#panel :is(th, td)").all_text_contents()


def test_a_level_is_chosen_in_the_form_and_kept_in_the_address(visit, drawn):
    first = scrubgym.make("task_1_basic_cleaning").reset(seed=7, level=5)
    with visit(drawn) as page:
        page.locator("#task").select_option("employee_demo")
        expect(page.get_by_label("Level")).to_be_hidden()
        page.locator("#task").select_option("task_1_basic_cleaning")
        page.get_by_label("Seed").fill("7")
        page.get_by_label("Level").fill("5")
        press(page, "Start")
        assert page.url.endswith("&seed=7&level=5")
        page.reload()
        settle(page)
        expect(page.get_by_label("Level")).to_have_value("5")
        shown = page.locator("#brief").inner_text().split()
        assert shown == first.brief.replace("`", "").replace("\n- ", " ").split()


def test_a_table_is_mended_by_keyboard_alone(visit, drawn):
    here = scrubgym.make("employee_demo")
    first = here.reset(seed=7)
    mended = here.step({"action_type": "fill_dates", "column": "hired"})
    with visit(drawn, "/") as page:

        def keys(*presses):
            for key in presses:
                (page.keyboard.type if key.islower() or key.isdigit() else page.keyboard.press)(key)
                settle(page)

        def tab_to(selector):
            while not page.locator(f"{selector}:focus").count():
                page.keyboard.press("Tab")

        expect(page.locator(".card").first).to_contain_text("easy")
        keys("Tab", "employee", "Tab", "7", "Enter")
        expect(page.locator("#task-id")).to_have_text(first.task_id)
        shown = page.locator("#brief").inner_text().split()
        assert shown == first.brief.replace("`", "").replace("\n- ", " ").split()
        expect(page.locator("#panel tbody tr")).to_have_count(first.row_count)

        keys("fill_d", "Tab", "hired", "Control+Enter")
        expect(page.locator("#panel .changed")).to_have_count(mended.rows_cleaned)
        assert figures(page, "totals")["last reward"] == f"+{mended.reward:.3f}"

        tab_to("#finish")
        keys("Enter")
        assert figures(page, "totals")["score"] == f"{here.score():.3f}"
        expect(page.locator("#verdict")).to_contain_text(f"mended {mended.rows_cleaned} of")
        tab_to("[role=tab]")
        keys("ArrowLeft")
        expect(page.locator("#history dt", has_text="correctness")).to_have_count(1)
        assert figures(page, "history")["correctness"] == "1.00"


def test_each_operation_has_fields_of_its_own(visit, stored):
    with visit(stored, "/web?task=table_easy") as page:
        for name, operation in OPERATIONS.items():
            page.locator("#operation").select_option(name)
            titles = page.locator("#params > div > .field").evaluate_all(
                "fields => fields.map(field => field.firstChild.textContent)"
            )
            assert titles == list(operation.model_json_schema()["properties"])

        budget = steps_left(page)
        page.locator("#operation").select_option("correct_values")
        page.get_by_label("map from").first.fill("Commercial")
        page.get_by_label("map to").first.fill(" 007")
        page.get_by_label("rows", exact=True).fill("1, 2")
        press(page, "Apply")
        expect(page.locator("#feedback")).to_contain_text("No step was used")
        page.get_by_role("columnheader", name="DIVISION").click()
        page.get_by_label("rows", exact=True).fill("1")
        page.reload()
        settle(page)
        press(page, "Apply")
        assert page.locator("#panel .changed").all_text_contents() == [" 007"]
        expect(page.get_by_label("map from").first).to_have_value("")

        page.locator("#panel .changed").dblclick()
        page.keyboard.type("Commercial")
        page.get_by_role("button", name="Apply").dblclick(delay=100)
        settle(page)
        assert page.locator("#panel .changed").all_text_contents() == ["Commercial"]
        assert steps_left(page) == budget - 2


def test_the_address_names_the_task(visit, drawn):
    seed = 2**70 + 1
    address = f"/web?env=json&task=easy_syntax_fix&seed={seed}"
    with visit(drawn, "/json/web") as page:
        page.get_by_label("Seed").fill(str(seed))
        press(page, "Start")
        assert page.url.endswith(address)
    with visit(drawn, address) as page:
        here = scrubgym.make("easy_syntax_fix").reset(seed=seed)
        expect(page.locator("#task-id")).to_have_text(here.task_id)


def test_an_episode_is_kept_until_it_is_given_up(visit, stored):
    sessions = stored.get("/health")["sessions"]
    with visit(stored) as page:
        start(page, "sqlite", "clean")
        run(page, "CREATE TABLE mine (a)")
        page.locator("#query").fill("SELECT 'unsent'")
        left, address = steps_left(page), page.url
        page.go_back()
        expect(page.locator("#resume")).to_be_visible()
        page.go_forward()
        page.reload()
        settle(page)
        page.answers = [False]
        start(page, "json", "json_hard")
        assert (steps_left(page), page.url) == (left, address)
        expect(page.locator("#query")).to_have_value("SELECT 'unsent'")
        expect(page.get_by_role("tab", name="mine")).to_be_visible()

        page.answers = [True]
        press(page, "Start")
        expect(page.locator("#repaired")).to_be_visible()
        assert stored.get("/health")["sessions"] == sessions + 1


def test_the_state_comes_from_the_server_after_a_lost_reply_or_session(visit, stored):
    with visit(stored, "/web?env=sqlite&task=clean") as page:
        budget, problem = steps_left(page), page.get_by_role("alert")
        page.route("**/web/step", lambda route: route.fetch() and route.abort(), times=1)
        run(page, "CREATE TABLE mine (a)")
        expect(problem).to_contain_text("it took the step")
        page.route("**/web/step", lambda route: route.abort(), times=1)
        run(page, "SELECT 1")
        expect(problem).to_contain_text("did not take the step")
        assert steps_left(page) == budget - 1

        saved = page.evaluate("JSON.parse(sessionStorage['scrubgym episode'])")
        session = {"session_id": saved["session"]}
        stored.post("/sqlite/web/step", {**session, "step_count": 0, "action": {}}, 409)
        stored.post("/sqlite/web/close", session)
        run(page, "SELECT 2")
        expect(problem).to_contain_text("no longer has this episode")
        expect(page.locator("#query")).to_be_disabled()
        press(page, "Start it again and replay 1 step")
        expect(page.get_by_role("tab", name="mine")).to_be_visible()
        expect(page.locator("#query")).to_have_value("SELECT 2")
        assert steps_left(page) == budget - 1


def test_a_database_is_mended_in_sql_on_a_phone(visit, stored):
    task = bundle_of("reconcile").task
    played = solution(scrubgym.make(env="sqlite", corpus=CORPUS), task, task_id=task.id)
    with visit(stored, "/web?env=sqlite&task=reconcile") as page:
        page.set_viewport_size({"width": 360, "height": 640})
        budget = steps_left(page)
        run(page, "SELECT 1 AS b, 9007199254740993 AS [2], NULL AS [1]")
        assert cells(page) == ["b", "2", "1", "1", "9007199254740993", "null"]
        run(page, "SELECT 1 WHERE 0")
        expect(page.locator("#panel")).to_have_text("No rows.")
        run(page, " ")
        expect(page.locator("#feedback")).to_have_text("Type some SQL first.")
        expect(page.locator("#feedback")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        page.locator("#query").fill("SELEC")
        press(page, "Submit")
        expect(page.locator("#feedback")).to_contain_text("syntax error")
        assert steps_left(page) == budget - 3
        page.locator("#query").fill(";".join(a["query"] for a, _ in played if "query" in a))
        press(page, "Submit")
        expect(page.locator("#verdict h2")).to_have_text("Perfect: 1.000")
        expect(page.locator("#verdict h2")).to_be_in_viewport()


def test_json_is_mended_in_an_editor(visit, stored):
    bundle = bundle_of("json_hard")
    with visit(stored, "/web?env=json&task=json_hard") as page:
        editor = page.locator("#repaired")
        expect(editor).to_have_value(bundle.task.files["input.txt"].decode())
        editor.fill('{"2":9007199254740993,"1":[1.0,{}]}')
        press(page, "Indent")
        expect(editor).to_have_value(
            '{\n  "2": 9007199254740993,\n  "1": [\n    1.0,\n    {}\n  ]\n}'
        )
        editor.fill('{\n"a": 1,}')
        expect(page.locator("#syntax")).to_have_text("Line 2: expected a quoted key.")
        page.answers = [True]
        press(page, "Submit")
        expect(page.locator("#verdict")).to_contain_text("could not be graded")
        press(page, "Try this one again")
        editor.fill(bundle.private.files["answer.json"].decode())
        press(page, "Submit")
        expect(page.locator("#verdict h2")).to_contain_text("✓ equals the answer")


def test_a_table_is_mended_by_code(visit, bubblewrap):
    answer = bundle_of("table_easy").private.files["answer.csv"]
    with (
        serving("--corpus", CORPUS, "--actions", "code") as server,
        visit(server, "/web?task=table_easy") as page,
    ):
        page.get_by_label("Language").select_option("Shell")
        page.get_by_label("Code", exact=True).fill("ls; echo a > output.csv")
        press(page, "Run")
        page.reload()
        settle(page)
        expect(page.locator("#panel")).to_contain_text("TASK.md")
        expect(page.locator("#brief pre")).to_contain_text("output.csv")
        page.get_by_role("tab", name="output.csv").click()
        expect(page.locator("#panel")).to_contain_text("cannot be shown")

        page.get_by_label("Language").select_option("Python")
        page.get_by_label("Code", exact=True).fill(f"open('output.csv', 'wb').write({answer!r})")
        press(page, "Submit")
        expect(page.locator("#verdict h2")).to_have_text("Perfect: 1.000")


def test_a_warehouse_is_played_by_code_and_its_incident_is_revealed_only_then(visit, bubblewrap):
    with (
        serving("--workers", 1) as server,
        visit(server, "/web?env=warehouse&task=warehouse_easy&seed=1") as page,
    ):
        table = page.get_by_role("tab").first.inner_text()
        code = f"import zipfile\nzipfile.ZipFile('output.zip', 'w').write({table!r})"
        page.get_by_label("Code", exact=True).fill(code)
        press(page, "Run")
        page.get_by_role("tab", name=table, exact=True).click()
        given = cells(page)
        page.get_by_role("tab", name=f"output.zip: {table}").click()
        assert cells(page) == given
        assert page.get_by_role("tab", name="Incidents").count() == 0

        page.set_viewport_size({"width": 390, "height": 800})
        press(page, "Submit")
        expect(page.locator("#verdict")).to_contain_text("every incident counts the same")
        review = page.get_by_role("tab", name="Review").bounding_box()
        assert 0 <= review["x"] <= 390 - review["width"]
        page.get_by_role("tab", name="Incidents").click()
        expect(page.locator("#panel p")).to_contain_text(table.removesuffix(".csv"))


def test_markup_in_data_stays_text(visit, stored):
    with visit(stored, "/web?env=sqlite&task=clean") as page:
        run(
            page,
            f"CREATE VIEW [{MARKUP}] AS SELECT '{MARKUP}' [{MARKUP}]; SELECT * FROM [{MARKUP}]",
        )
        assert cells(page) == [MARKUP] * 2
        page.get_by_role("tab", name=MARKUP).click()
        assert cells(page) == [MARKUP] * 2
        expect(page.locator("#feedback")).to_contain_text(MARKUP)
        page.get_by_role("tab", name="Steps").click()
        expect(page.locator("img, :not(li) > b")).to_have_count(0)


def test_a_locked_page_asks_for_the_token_and_never_shows_the_answer(visit, locked):
    with visit(locked) as page:
        expect(page.get_by_role("alert")).to_contain_text("needs its token")
        page.get_by_label("Token").fill(TOKEN)
        press(page, "Unlock")
        expect(page.get_by_label("Seed")).to_be_disabled()
        start(page, "tabular", "table_easy")
        press(page, "Apply")
        left = steps_left(page)
        page.reload()
        settle(page)
        assert (page.url, steps_left(page)) == (f"{locked.url}/web", left)
        assert figures(page, "totals")["total reward"] == "sealed"
        press(page, "Submit")
        assert figures(page, "totals")["score"] == "0.000"
        assert page.get_by_role("tab").all_inner_texts()[-1] == "Steps"
