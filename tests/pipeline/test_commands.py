"""The commands as a user types them."""

import json
import subprocess
import sys

import pytest

from tests.manual import ROOT


def test_the_demo_prints_agents_by_task_and_writes_a_report(cli, tmp_path):
    done = cli("demo", cwd=tmp_path)
    rows = {line.split()[0]: line.split()[1:] for line in done.stdout.splitlines() if line.strip()}
    tasks = json.loads(cli("list", "tasks", "--json").stdout)["tasks"]
    assert rows["task"] == ["reference", "heuristic", "unchanged"]
    for name in {task["name"] for task in tasks if task["env"] != "warehouse"} - {"employee_demo"}:
        assert (rows[name][0], rows[name][2]) == ("1.000", "0.000")
        assert name in (tmp_path / "scrubgym-demo" / "report.html").read_text("utf-8")
    assert "Drawing seeds" in done.stderr


@pytest.mark.parametrize("name", ["seattle_weather", "birdstrikes"])
def test_a_real_file_goes_from_draft_to_grade(cli, shared, tmp_path, name):
    for command in (
        ["draft", shared / "data" / "tables" / f"{name}.csv", "--out", "recipe.yaml"],
        ["build", "recipe.yaml", "--out", "corpus", "--count", 5, "--seed", 1],
        ["run", "corpus", "--agent", "heuristic", "--out", "outputs"],
        ["grade", "corpus", "outputs", "--json"],
    ):
        done = cli(*command, cwd=tmp_path)
    graded = json.loads(done.stdout)
    assert [task["status"] for task in graded["tasks"]] == ["graded"] * 15
    assert 0 < graded["score"] < 1


def test_audit_prints_every_agent(cli, shop):
    printed = cli("audit", shop).stdout
    assert all(agent in printed for agent in ("reference", "heuristic", "sweep", "drop_rows"))
    assert "no shortcut pays" in printed


def test_audit_fails_on_a_corpus_whose_tasks_solve_themselves(cli, tmp_path):
    """With so few rules, only routine faults have a witness, and the sweep mends those."""
    (tmp_path / "recipe.yaml").write_text(
        """
        recipe: 1
        name: r
        tables:
          t:
            columns:
              id: {type: id, pattern: '[A-Z]{4,6}'}
              done: {type: bool}
              at: {type: datetime, min: 2020-01-01, max: 2021-01-01}
        tasks: [{name: t, difficulty: medium, count: 2}]
        """
    )
    cli("build", "recipe.yaml", "--out", "corpus", "--seed", 1, cwd=tmp_path)
    assert "sweep earns 1.00 on t" in cli("audit", "corpus", cwd=tmp_path, code=1).stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("build tabluar --out c", "Did you mean 'tabular'?"),
        ("build tabular --out c --workers 0", "at least 1 worker"),
        ("build tabular --out c --count 0", "count must be from 1"),
        ("run {shop} --agent heuristc --out o", "Did you mean 'heuristic'?"),
        ("grade {shop} absent", "not a folder of outputs"),
        ("unpack {shop} --out .", "while you are in it"),
        ("verify .", "not a corpus"),
        ("draft absent.csv --out r.yaml", "No such file"),
        ("list agent", "Did you mean 'agents'?"),
        ("unpack {shop} --out {shop}/manifest.json/x", "Not a directory"),
    ],
)
def test_a_mistake_exits_2_with_one_message(cli, shop, tmp_path, command, message):
    done = cli(*(word.format(shop=shop) for word in command.split()), cwd=tmp_path, code=2)
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_the_version_is_the_packages(cli):
    assert f'version = "{cli("--version").stdout.strip()}"' in (ROOT / "pyproject.toml").read_text()


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "scrubgym", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"dagster", "great_expectations", "pandas", "numpy"}


def test_the_workspace_loads_in_dagster():
    command = [sys.executable, "-m", "dagster", "definitions", "validate", "-w", "workspace.yaml"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "All code locations passed validation" in done.stdout + done.stderr
