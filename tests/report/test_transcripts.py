"""A model's episodes, from its run to the report in Chromium."""

import json
import shutil
from dataclasses import replace

import pytest

import scrubgym
from scrubgym.corpus.outputs import Outputs
from scrubgym.report.html import render
from scrubgym.report.scorecard import Scorecard
from scrubgym.report.worst import worst_tasks
from tests.agents.endpoint import said, serving
from tests.browser import browser  # noqa: F401
from tests.report.agents import CORPUS, MARKUP, STORED, board_of

pytestmark = pytest.mark.slow

CODE = f"# </pre>{MARKUP}\nprint(6 * 7, {MARKUP!r})"
REPLIES = (
    said(f"```python\n{CODE}\n```", reasoning_content=f"I think {MARKUP}"),
    said(f"No action {MARKUP}"),
    said('{"submit": true}'),
)


@pytest.fixture(scope="module")
def played(tmp_path_factory, bubblewrap):
    """A model that runs some code, wastes a step, and submits without an output, twice."""
    folder = tmp_path_factory.mktemp("played")
    corpus = shutil.copytree(STORED / "corpus", folder / "corpus")
    with serving() as mock:
        mock.answer = lambda asked: REPLIES[asked.step]
        model = scrubgym.LLM(model="m", base_url=mock.url)
        out = scrubgym.run(corpus, model, folder / "out", limit=1, repeats=2, actions="code")
    return Scorecard.of(
        scrubgym.grade(corpus, out, report=folder / "report.html"), Outputs(out, None)
    )


def test_a_listed_task_opens_its_transcript_as_text(played, browser):  # noqa: F811
    page = browser.new_page(offline=True)
    page.goto((played.outputs.path.parent / "report.html").as_uri())
    cells = page.locator(".effort tbody td").all_inner_texts()
    assert cells == ["3.0", "1.00", "321", "-", "0.0%", "0.0%", "0.0%"]
    assert page.locator(".chart title").all_text_contents() == [
        "m-code: 0.00 for 321 tokens an episode"
    ]

    assert not page.locator(".step").first.is_visible()
    page.get_by_text("The transcript").last.click()
    first, wasted, last = page.locator(".step").all()
    assert first.locator(".reasoning").inner_text() == f"I think {MARKUP}"
    assert first.locator(".action").inner_text().strip() == CODE
    assert first.locator(".output").inner_text().startswith(f"42 {MARKUP}")
    assert f"No action {MARKUP}" in wasted.inner_text()
    assert "Wasted" in wasted.inner_text()
    assert last.locator(".action").inner_text() == '{"submit": true}'
    assert page.locator("#planted, script").count() == 0


def test_a_transcript_is_shown_only_if_it_is_that_of_the_graded_episode(played, tmp_path):
    out = shutil.copytree(played.outputs.path, tmp_path / "out")

    def page(submitted=False):
        card = replace(played, outputs=Outputs(out, None, submitted))
        return render(board_of(card), worst_tasks(CORPUS, [card])).decode()

    assert "I think" in page()
    assert "I think" not in page(submitted=True)
    assert "I think" not in render(board_of(played)).decode()
    (path,) = (out / "transcripts").iterdir()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"output": "0" * 64}))
    assert "I think" not in page()
    assert "not that of the output that was graded" in page()
    path.write_text("{")
    assert "cannot be read" in page()
