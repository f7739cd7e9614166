"""Tasks that are named by a row, and made when they are played."""

import pytest
import yaml

from scrubgym.trainers.task_refs import TaskRef, bundle_for, refs


def test_a_task_is_shared_until_its_recipe_or_its_data_changes(tmp_path):
    def save(word):
        data.write_text("n,word\n" + "".join(f"{n},{word}\n" for n in range(30)))

    def declare(kind):
        table = {"source": "t.csv", "columns": {"n": {"type": "int"}, "word": {"type": "text"}}}
        task = {"name": "t", "corruptions": [{"kind": kind}]}
        spec = {"recipe": 1, "name": "r", "tables": {"t": table}, "splits": {"train": 1}}
        recipe.write_text(yaml.safe_dump(spec | {"tasks": [task]}))

    data, recipe = tmp_path / "t.csv", tmp_path / "r.yaml"
    ref = TaskRef("tabular", str(recipe), None, "train", "t", seed=1)
    save("pear")
    declare("whitespace")
    assert bundle_for(ref) is bundle_for(ref)
    save("quince")
    assert b"quince" in bundle_for(ref).task.files["input.csv"]
    declare("duplicate_row")
    assert set(bundle_for(ref).private.ledger.kinds) == {"duplicate_row"}


@pytest.mark.parametrize(
    ("task", "env", "recipe", "first"),
    [
        ("warehouse", None, "warehouse", "warehouse_easy"),
        ("warehouse_hard", None, "warehouse", "warehouse_hard"),
        (None, "warehouse", "warehouse", "warehouse_easy"),
        ("json", None, "starter", "easy_syntax_fix"),
    ],
)
def test_a_built_in_task_needs_no_recipe(task, env, recipe, first):
    place = {"recipe": None, "corpus": None, "split": None, "usual_split": "train", "seed": 0}
    (ref,) = refs(task, env=env, count=1, usual_count=1, **place)
    assert (ref.recipe, ref.task_name) == (recipe, first)
