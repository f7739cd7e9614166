"""The family in `plugin/`, found through its entry point, with no edit to scrubgym."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.browser import browser  # noqa: F401
from tests.server.servers import serving
from tests.server.test_page import figures, press

pytestmark = pytest.mark.slow

PLUGIN = Path(__file__).with_name("plugin")
RECIPE = PLUGIN / "recipe.yaml"
CHECK = f"from scrubgym.plugins import check_family; check_family('lowercase', {str(RECIPE)!r})"


def install(folder):
    """Lays the package out as an installer does. Returns the variables that put it on the path."""
    project = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]
    shutil.copytree(PLUGIN / "lowercase", folder / "lowercase")
    (info := folder / "lowercase-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lowercase\nVersion: 1.0\n")
    ((group, entries),) = project["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {value}" for name, value in entries.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))
    return {"PYTHONPATH": str(folder)}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def python(code, variables, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


PIPELINE = """
import json, sys, scrubgym
recipe, folder = sys.argv[1:]
scrubgym.build(recipe, out=f"{folder}/corpus", seed=1)
scrubgym.unpack(f"{folder}/corpus", f"{folder}/unpacked")
scrubgym.run(f"{folder}/corpus", "heuristic", out=f"{folder}/outputs")
graded = scrubgym.grade(f"{folder}/corpus", f"{folder}/outputs", report=f"{folder}/report.html")
print(json.dumps({result.id: result.score for result in graded.tasks}))
"""


def test_it_is_built_run_graded_by_its_own_score_and_reported(tmp_path):
    done = python(f"{CHECK}\n{PIPELINE}", install(tmp_path), RECIPE, tmp_path)
    assert done.returncode == 0, done.stderr
    scores = json.loads(done.stdout.splitlines()[-1])
    assert len(scores) == 3
    for task_id, score in scores.items():
        words = (tmp_path / "unpacked" / task_id / "input.txt").read_text().split()
        letters = [len(word) for word in words if word.isupper()]
        assert score == pytest.approx(letters[0] / sum(letters))
        assert (tmp_path / "outputs" / f"{task_id}.txt").is_file()
    assert any(score != pytest.approx(1 / 3) for score in scores.values())
    report = (tmp_path / "report.html").read_text("utf-8")
    assert all(text in report for text in ("Word lists", "capitals", "Words handed in"))


def test_a_family_may_have_no_environment_and_a_suffix_for_each_task(bubblewrap, tmp_path):
    variables, package = install(tmp_path), tmp_path / "lowercase"
    for module in ("env.py", "solver.py"):
        (package / module).write_text("")
    edit(package / "__init__.py", '".txt",', 'lambda task: f".{task.name}",')
    code = f"""{CHECK}
import scrubgym
from scrubgym.server.application import create_app
from scrubgym.server.settings import ServerSettings
create_app(ServerSettings.of(recipe={str(RECIPE)!r}))
env = scrubgym.make(recipe={str(RECIPE)!r})
env.reset(seed=1)
print(env.step(dict(command="tr A-Z a-z < input.txt > output.shouting", submit=True)).score)
"""
    done = python(code, variables)
    assert done.stdout == "1.0\n", done.stderr


def test_the_check_lists_what_a_family_gets_wrong(tmp_path):
    variables, package = install(tmp_path), tmp_path / "lowercase"
    edit(package / "generate.py", 'plan.stream("seed")', '__import__("random")')
    edit(package / "generate.py", '{"input.txt":', '{"hint.txt": answer, "input.txt":')
    edit(package / "baselines.py", '"heuristic", "baseline"', '"first", "lazy"')
    edit(package / "env.py", "self.output()).score", "self.output()).score / 2")
    complaints = python(CHECK, variables).stderr
    assert "- AGENTS has no agent called `heuristic`." in complaints
    assert "- shouting: one seed gave two different tasks." in complaints
    assert "- shouting: the public half holds the answer." in complaints
    assert "- shouting: the lazy agent first earns 0." in complaints
    assert "- shouting: the environment scores the reference solver 0.5." in complaints


def test_a_mistake_in_its_recipe_is_placed_like_any_other(cli, tmp_path):
    (recipe := tmp_path / "recipe.yaml").write_text(RECIPE.read_text().replace("words: ", "word: "))
    done = cli("build", recipe, "--out", tmp_path / "corpus", code=2, env=install(tmp_path))
    assert "tasks.0.word: unknown key 'word'. Did you mean 'words'?" in " ".join(
        done.stderr.split()
    )


def test_it_is_served_and_played_on_the_page(browser, tmp_path):  # noqa: F811
    with (
        serving("--recipe", RECIPE, "--workers", 1, env=install(tmp_path)) as server,
        browser.new_context() as context,
    ):
        assert server.get("/metadata")["description"] == "Put a list of words back into lower case."
        words = server.post("/lowercase/reset", {"seed": 4})["words"]
        repairs = [{"line": n, "word": w.lower()} for n, w in enumerate(words) if w.isupper()]

        context.set_default_timeout(60_000)
        page = context.new_page()
        page.goto(f"{server.url}/web")
        page.get_by_label("Seed").fill("4")
        press(page, "Start")
        assert page.locator("#panel td:nth-child(2)").all_inner_texts() == words
        for action in (*repairs, {"submit": True}):
            page.get_by_label("Action, as JSON").fill(json.dumps(action))
            press(page, "Apply")
        assert figures(page, "totals")["score"] == "1.000"


TRAINING = """
import sys
from scrubgym.trainers import inspect_ai, trl
tools = trl.ENVIRONMENTS["lowercase"]()
_, *words = tools.reset(**trl.resets(recipe=sys.argv[1], count=1)[0]).splitlines()
for line, word in enumerate(words):
    tools.act(line, word=word.lower())
print(tools.get_reward(), len(inspect_ai.lowercase(recipe=sys.argv[1], count=2).dataset))
"""


def test_trl_and_inspect_offer_it(tmp_path):
    done = python(TRAINING, install(tmp_path), RECIPE)
    assert done.stdout == "1.0 2\n", done.stderr
