"""A warehouse task, from its build to the report in Chromium."""

import pytest

import scrubgym
from scrubgym.assets.metadata import of_damage
from scrubgym.corpus.corpus import Corpus
from tests.browser import browser  # noqa: F401
from tests.warehouses import archive_of, frame_of

RECIPE = """
recipe: 1
name: shop
tasks: [{name: t, env: warehouse, businesses: [shop], level: 1, kinds: [pack_size], count: 1}]
splits: {train: 1}
"""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """One task, and beside it the report on an output that only drops three rows."""
    folder = tmp_path_factory.mktemp("warehouse")
    (recipe := folder / "recipe.yaml").write_text(RECIPE)
    scrubgym.build(recipe, corpus := folder / "corpus", seed=1, workers=1)
    (task,) = (bundle.task for bundle in Corpus.open(corpus))
    (outputs := folder / "outputs").mkdir()
    short = frame_of(task.files["sales.csv"])[3:]
    (outputs / f"{task.id}.zip").write_bytes(archive_of({"sales.csv": short}))
    scrubgym.grade(corpus, outputs, report=folder / "report.html", workers=1)
    return corpus


def test_the_report_and_the_preview_say_what_happened(corpus, browser):  # noqa: F811
    (incident,) = of_damage(Corpus.open(corpus))["one task"].records
    assert "pack size" in incident.data["what"]

    page = browser.new_page(offline=True)
    page.goto(corpus.with_name("report.html").as_uri())
    text = page.inner_text("body")
    assert incident.data["what"].replace("`", "") in text
    assert "every incident counts the same" in text
    assert "quantity=" in page.inner_text(".wrong-units")
    assert page.locator(".rows").count() == 0
    assert page.eval_on_selector(".wrong-units", "t => t.offsetWidth <= t.parentNode.clientWidth")
