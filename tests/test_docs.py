"""The manual is complete, and its examples run."""

import csv
import re
import shlex

import pytest
import typer

import scrubgym
from scrubgym.cli.commands import app
from scrubgym.core.environment import Reset
from scrubgym.corruptions.tables.base import table_corruptions
from scrubgym.envs.tabular.spec import TabularSpec
from scrubgym.recipes import columns
from scrubgym.recipes.table_tasks import CorruptionSpec
from scrubgym.recipes.tables import TableSpec
from scrubgym.tables.expressions import FUNCTIONS
from scrubgym.tables.inspection import Inspect
from scrubgym.tables.operations import OPERATIONS
from scrubgym.tables.rules.registry import rule_kinds
from tests.manual import ROOT, code_blocks, page

PAGES = ["README.md", "CONTRIBUTING.md", *sorted(f"docs/{p.name}" for p in ROOT.glob("docs/*.md"))]


def unmentioned(names, *pages):
    text = "".join(map(page, pages))
    return [name for name in names if f"`{name}`" not in text]


def test_every_command_and_option_is_documented():
    lines = page("docs/commands.md").splitlines()
    for name, command in typer.main.get_command(app).commands.items():
        usage = "".join(line for line in lines if line.startswith(f"| `scrubgym {name} "))
        options = [option for param in command.params for option in param.opts if "--" in option]
        assert usage, name
        assert [option for option in options if option not in usage] == []


def test_every_public_name_is_documented():
    assert [n for n in scrubgym.__all__ if f"scrubgym.{n}" not in page("docs/commands.md")] == []


def test_every_table_corruption_and_its_options_are_documented():
    kinds = table_corruptions()
    options = [option for kind in kinds.values() for option in kind.model_fields]
    assert unmentioned([*kinds, *options], "docs/corruptions.md") == []


def test_every_operation_parameter_and_reset_option_is_documented():
    params = [name for model in (Inspect, *OPERATIONS.values()) for name in model.model_fields]
    assert unmentioned([*OPERATIONS, *params], "docs/tabular.md") == []
    assert unmentioned(Reset.model_fields, "docs/environments.md") == []


def test_every_key_of_a_table_recipe_is_documented():
    specs = [TableSpec, TabularSpec, CorruptionSpec, *columns.ColumnSpec.__subclasses__()]
    keys = {key for spec in specs for key in spec.model_fields}
    assert unmentioned(keys, "docs/recipes.md", "docs/own-data.md", "docs/rules.md") == []


def test_every_rule_its_keys_and_every_function_of_a_formula_are_documented():
    keys = {key for kind in rule_kinds().values() for key in kind.declaration.model_fields}
    assert unmentioned([*rule_kinds(), *keys, *FUNCTIONS], "docs/rules.md") == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(name)):
        target = (ROOT / name).parent / path if path else ROOT / name
        assert target.is_file(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
    assert name == "README.md" or f"({name})" in page("README.md")


@pytest.mark.parametrize("name", ["README.md", "docs/environments.md"])
def test_the_python_example_plays_an_episode(name):
    variables = {}
    exec(code_blocks(name, "python")[0], variables)
    assert variables["obs"].done
    assert variables["obs"].score > 0


@pytest.mark.slow
def test_the_example_recipe_builds(tmp_path):
    (recipe := tmp_path / "clinic.yaml").write_text(code_blocks("docs/recipes.md", "yaml")[0])
    assert scrubgym.build(recipe, tmp_path / "corpus", seed=1).size == 10


def test_the_readmes_four_commands_run_on_a_file(cli, tmp_path):
    with (tmp_path / "sales.csv").open("w", newline="") as file:
        rows = [
            (f"S{n:04}", f"2024-{n % 12 + 1:02}-{n % 28 + 1:02}", region, n * 37 % 90 + 10.5)
            for n, region in enumerate(["North", "South", "Central", "Islands", "Overseas"] * 40)
        ]
        csv.writer(file).writerows([("sale", "day", "region", "amount"), *rows])
    commands = code_blocks("README.md", "console")[0].splitlines()
    printed = [cli(*shlex.split(command)[2:], cwd=tmp_path).stdout for command in commands]
    assert len(commands) == 4
    assert re.search(r"Score 0\.\d+ on 60 tasks\.", printed[-1])
