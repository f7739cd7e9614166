import json

from scrubgym.envs.json_repair.spec import JsonSpec
from scrubgym.recipes.tasks import TaskSpec
from tests.envs.json_repair.tasks import JSON
from tests.manual import ROOT, code_blocks, page

PAGE = "docs/json.md"


def test_every_kind_is_listed_with_its_witness():
    rows = {line.split("|")[1].strip(): line for line in page(PAGE).splitlines() if "| `" in line}
    for name, kind in JSON.corruptions().items():
        assert kind.witness in rows[f"`{name}`"]


def test_every_recipe_key_and_agent_is_described():
    keys = JsonSpec.model_fields.keys() - TaskSpec.model_fields.keys()
    names = [*keys, *(agent.name for agent in JSON.agents)]
    assert [name for name in names if f"`{name}`" not in page(PAGE)] == []


def test_the_reported_fault_that_no_kind_makes_is_named():
    cases = json.loads((ROOT / "tests/data/json_cases.json").read_text("utf-8"))
    (cut,) = (case for case in cases if case["kind"].startswith("cut off"))
    assert cut["broken"] in page(PAGE).partition("## Faults with no single answer")[2]


def test_the_episode_runs_and_prints_what_it_says(capsys):
    (code,) = code_blocks(PAGE, "python")
    exec(code, {})
    said = [line.partition("  # ")[2] for line in code.splitlines() if line.startswith("print")]
    assert capsys.readouterr().out.splitlines() == said
