"""The examples in CONTRIBUTING.md work when they are added to a copy of the package."""

import shutil
import subprocess
import sys

import pytest

from tests.drawing import people
from tests.manual import ROOT, section_blocks

pytestmark = pytest.mark.slow

PAGE = "CONTRIBUTING.md"


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "scrubgym", tmp_path / "scrubgym")
    return tmp_path


def follow(heading, checkout):
    """Write each file that a section shows, and add each line of its diffs after the one above."""
    for code in section_blocks(PAGE, heading, "python"):
        (checkout / code.splitlines()[0].removeprefix("# ")).write_text(code, "utf-8")
    for diff in section_blocks(PAGE, heading, "diff"):
        for hunk in diff.split("--- ")[1:]:
            name, above, added = hunk.splitlines(keepends=True)
            text = (path := checkout / name.strip()).read_text("utf-8")
            assert text.count(above[1:]) == 1, hunk
            path.write_text(text.replace(above[1:], above[1:] + added[1:]), "utf-8")


def printed_by(code, checkout):
    """`python -c` imports from the current folder first, so it gets the copy."""
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=checkout, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_the_example_corruption_gives_a_certified_task(checkout):
    follow("Add a corruption", checkout)
    (recipe,) = section_blocks(PAGE, "Add a corruption", "yaml")
    (checkout / "recipe.yaml").write_text(recipe, "utf-8")
    code = """if True:
        import scrubgym
        env = scrubgym.make(recipe="recipe.yaml")
        env.reset(seed=1)  # Raises unless the reference solver scores 1.
        print(env.output().decode())
    """
    rows = printed_by(code, checkout)
    assert sum(row.endswith("-") for row in rows) == 8  # A fifth of 40.


def test_the_example_action_is_offered_and_repairs_a_task(checkout):
    follow("Add a table action", checkout)
    (action,) = section_blocks(PAGE, "Add a table action", "json")
    recipe = people(corruptions=[{"kind": "lost_zeros", "at": "zip"}])
    (checkout / "recipe.yaml").write_text(recipe, "utf-8")
    code = f"""if True:
        import json, scrubgym
        env = scrubgym.make(recipe="recipe.yaml")
        print("pad_codes" in env.reset(seed=1).text(), env.score())
        env.step(json.loads({action!r}))
        print(env.score())
    """
    assert printed_by(code, checkout) == ["True", "0.0", "1.0"]


def test_the_example_incident_works_from_another_package_and_inside_a_program(tmp_path, bubblewrap):
    (code,) = section_blocks(PAGE, "Add an incident", "python")
    (tmp_path / "squared.py").write_text(code.replace("corruptions.events.base", "plugins"))
    (info := tmp_path / "squared-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: squared\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[scrubgym.corruptions]\nsquared = squared\n")
    task = "businesses: subscriptions, level: 1, goal: write_cleaner, kinds: [squared_count]"
    recipe = f"recipe: 1\nname: r\ntasks: [{{name: t, env: warehouse, {task}}}]"
    (tmp_path / "recipe.yaml").write_text(recipe)
    code = "import scrubgym; print(scrubgym.make(recipe='recipe.yaml').reset(seed=1).brief)"
    assert "squared." in printed_by(code, tmp_path)
