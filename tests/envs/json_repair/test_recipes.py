import json
import re

import pytest

import scrubgym
from scrubgym.generation.certification import certify, draw_task
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.recipe import load_recipe
from tests.drawing import order_of, people, recipe_of
from tests.envs.json_repair.tasks import (
    HARD,
    JSON,
    TEXT,
    WHOLE,
    certified,
    closed,
    exact,
    fixed_task,
    recipe_text,
    write_files,
)

PET = closed(name=TEXT, age=WHOLE)
REX = {"name": "Rex", "age": 3}


def drafted(folder, target, *examples):
    files = write_files(folder, pet=target, **{f"e{i}": e for i, e in enumerate(examples)})
    return scrubgym.draft(files, folder / "recipe.yaml", force=True)


def test_a_tables_rules_become_schema_keywords():
    recipe = recipe_of(people(env="json", difficulty="easy", columns=14, forms=["record"]))
    target = exact(draw_task(order_of(recipe)).task.files["schema.json"])
    (records,) = (s["items"] for key, s in target["properties"].items() if key.lower() == "people")
    fields = {key.lower(): value for key, value in records["properties"].items()}
    assert fields["hours"] == {"type": "integer", "minimum": 1, "maximum": 40}
    assert fields["rate"] == exact('{"type":"number","minimum":12,"maximum":400,"multipleOf":0.01}')
    assert fields["city"] == {"type": "string", "enum": ["Lyon", "Paris", "Windhoek", "Oslo"]}
    assert fields["zip"] == {"type": "string", "pattern": r"^(?:0\d{4})$"}
    assert fields["joined"] == {"type": "string", "format": "date"}
    assert fields["score"]["type"] == ["number", "null"]
    assert set(fields) - {key.lower() for key in records["required"]} == {"score"}


def test_tasks_of_one_name_differ_in_their_keys():
    answers = [certified("json", i, HARD).bundle.private.files["answer.json"] for i in range(25)]
    assert len({frozenset(re.findall(rb'"([^"]+)":', answer)) for answer in answers}) == 25


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ({}, "give `table`, `domains`, or `target_schema`"),
        ({"table": "pets"}, "no table 'pets'"),
        ({"domains": "all", "kinds": ["blank"]}, "no corruption 'blank'"),
        ({"domains": "all", "forms": ["tool_cal"]}, "Did you mean 'tool_call'"),
        ({"domains": "all", "rows": 21}, "20 rows at most"),
        ({"domains": "all", "max_steps": 5}, "max_steps"),
        ({"domains": "all", "expectations": [{"type": "x"}]}, "belong in its schema"),
        ({"target_schema": __file__}, "give both"),
        ({"target_schema": "absent.json"}, "there is no file"),
        ({"target_schema": __file__, "examples": [__file__], "rows": 3}, "not examples"),
    ],
)
def test_an_error_in_a_task_is_named(task, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        recipe_of(recipe_text(**task))


@pytest.mark.parametrize(
    ("target", "examples", "message"),
    [
        (PET, [], "Give the schema first"),
        (PET, [REX | {"age": "3"}], r"e0.json does not satisfy pet.json at \$.age"),
        (PET, ['{"name": "Rex",}'], "e0.json: line 1, column 1. is not JSON"),
        (PET, [REX | {"name": "x" * 70_000}], "limit of 64 KB"),
        ({}, [{}], "too small"),
        ([PET], [REX], "a schema is a JSON object"),
        ({"type": "text"}, [REX], r"not a valid schema at \$.type"),
        ({"$schema": "http://json-schema.org/draft-03/schema#"}, [REX], "from 4 to 2020-12"),
        (closed(name={"$ref": "name.json"}), [REX], "'name.json' leads nowhere"),
        (closed(name={"$ref": "#/$defs/gone"}), [REX], "gone' leads nowhere"),
        (closed(name={"pattern": "("}), [REX], "the pattern '\\(' is refused"),
        ({"$ref": "#"}, [REX], "refers to itself"),
    ],
)
def test_a_draft_names_what_is_wrong_with_its_files(tmp_path, target, examples, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        drafted(tmp_path, target, *examples)
    assert not (tmp_path / "recipe.yaml").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows_are_read(tmp_path, encoding):
    files = write_files(tmp_path, pet=PET, rex='{\r\n"name": "Zoë", "age": 3}')
    for path in files:
        path.write_text(path.read_text("utf-8"), encoding)
    recipe = load_recipe(scrubgym.draft(files, tmp_path / "recipe.yaml"))
    answer = draw_task(order_of(recipe)).private.files["answer.json"]
    assert json.loads(answer) == {"name": "Zoë", "age": 3}


def test_a_schema_that_accepts_anything_gives_syntax_tasks_and_says_so(tmp_path, caplog):
    recipe = load_recipe(drafted(tmp_path, {}, REX))
    assert [entry.spec.name for entry in recipe.entries] == ["pet_easy", "pet_hard"]
    assert "no medium task" in caplog.text
    assert counted_score(draw_task(order_of(recipe, name="pet_hard")), b"{}") == 0


def counted_score(bundle, output):
    env = JSON.environment(lambda _: bundle)
    env.reset()
    return env.step({"repaired_json": output.decode()}).score


def test_the_fingerprint_follows_the_schema_and_the_examples(tmp_path):
    versions = [(PET, REX), (PET, REX | {"age": 4}), (PET | {"title": "Pet"}, REX), (PET, REX)]
    prints = [load_recipe(drafted(tmp_path, *version)).fingerprint for version in versions]
    assert len(set(prints)) == 3
    assert prints[0] == prints[3]


def ages_in(recipe, split):
    orders = (TaskPlan.of(recipe, recipe.entries[0], index, split, 1) for index in range(120))
    return {json.loads(*JSON.draw_seed(order).files.values())["age"] for order in orders}


def test_no_example_is_in_two_splits_even_if_it_is_given_twice(tmp_path):
    pets = [REX | {"age": age} for age in range(10)]
    recipe = load_recipe(drafted(tmp_path, PET, *pets, *(dict(reversed(p.items())) for p in pets)))
    train, test = ages_in(recipe, "train"), ages_in(recipe, "test")
    assert (len(train), len(test), train & test) == (8, 2, set())


def test_one_example_is_drafted_without_splits_and_cannot_be_split(tmp_path):
    path = drafted(tmp_path, PET, REX)
    assert list(load_recipe(path).splits) == ["train"]
    path.write_text(path.read_text() + "splits: {train: 0.8, test: 0.2}\n")
    with pytest.raises(scrubgym.ScrubgymError, match="A split gets none of the 1"):
        ages_in(load_recipe(path), "test")


def test_a_kind_with_no_place_in_any_example_is_refused(tmp_path):
    env = scrubgym.make(recipe=drafted(tmp_path, PET, REX))
    with pytest.raises(scrubgym.ScrubgymError, match="one answer for lone_backslash"):
        env.reset(task_name="pet_easy", kinds=["lone_backslash"])


@pytest.mark.parametrize(
    ("broken", "message"),
    [
        ('{"name": "Rex"}', r"do not show what the example has at \$.age"),
        ('{"name": "Rex", "age": 3}', "nothing wrong"),
        ("[" * 5000, "no single repair"),
    ],
    ids=["lost", "sound", "deep"],
)
def test_a_fixed_input_must_be_broken_and_solvable(tmp_path, broken, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        fixed_task(tmp_path, broken, REX, PET)


def test_every_real_schema_drafts_and_certifies(shared, tmp_path):
    schemas = sorted((shared / "data/schemas").glob("*/schema.json"))
    assert len(schemas) == 16
    for schema in schemas:
        files = [schema, *sorted(schema.parent.glob("examples/*"))]
        recipe = load_recipe(scrubgym.draft(files, tmp_path / "recipe.yaml", force=True))
        assert len(recipe.entries) == 3
        for entry in recipe.entries:
            order = order_of(recipe, name=entry.spec.name)
            bundle = certify(order, JSON.draw_seed(order)).bundle
            answer = bundle.private.files["answer.json"]
            assert exact(answer) in [exact(path.read_bytes()) for path in files[1:]]
            assert counted_score(bundle, JSON.agent("reference").solve(bundle.task)) == 1
