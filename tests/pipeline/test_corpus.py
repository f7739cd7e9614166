import hashlib
import json
import shutil

import pytest

import scrubgym
from tests.drawing import rows_of
from tests.manual import ROOT


@pytest.fixture
def copy(shop, tmp_path):
    return shutil.copytree(shop, tmp_path / "corpus")


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_unpack_writes_the_answers_only_when_asked(shop, unpacked, tmp_path):
    orders = unpacked[0]
    public = scrubgym.unpack(shop, tmp_path / "public") / orders.name
    about = json.loads((public / "task.json").read_text())
    assert names(public) == {"TASK.md", "task.json", "input.csv", "context/customers.csv"}
    assert names(orders) - names(public) == {
        "answer.csv",
        "ledger.json",
        "suite.json",
        "grader_suite.json",
    }
    assert about.keys() >= {"id", "env", "task", "difficulty", "split", "brief", "rules"}
    assert (about["id"], about["task"]) == (orders.name, "audit_orders")
    assert next(iter(rows_of((public / "input.csv").read_bytes())[0])) == "_row"


def test_a_public_export_can_be_run_and_played_but_not_graded(shop, tmp_path):
    copy = scrubgym.export(shop, to="public", out=tmp_path / "public")
    assert {path.name for path in copy.iterdir()} == {"manifest.json", "public"}
    outputs = scrubgym.run(copy, "reference", tmp_path / "outputs")
    env = scrubgym.make(corpus=copy)
    env.reset()
    assert env.step({"action_type": "submit"}).score is None
    assert scrubgym.verify(copy) == 2
    assert len(list(scrubgym.unpack(copy, tmp_path / "tasks").iterdir())) == 10
    assert scrubgym.grade(shop, outputs).score == 1
    with pytest.raises(scrubgym.ScrubgymError, match="no private/ folder"):
        scrubgym.grade(copy, outputs)


def test_a_damaged_or_missing_shard_is_named(copy, tmp_path):
    assert scrubgym.verify(copy) == 7
    (shard := copy / "public" / "train-00000.parquet").write_bytes(shard.read_bytes()[:-1])
    (copy / "private" / "test-00000.parquet").unlink()
    with pytest.raises(scrubgym.ScrubgymError, match=r"(?s)Cannot read.*test-00000.*train-00000"):
        scrubgym.verify(copy)
    with pytest.raises(scrubgym.ScrubgymError, match=r"train-00000\.parquet is damaged"):
        scrubgym.run(copy, "unchanged", tmp_path / "outputs")
    assert [path.name for path in tmp_path.iterdir()] == ["corpus"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format": 1', '"format": 2', "format version 2"),
        ("{", "", "is damaged"),
        ("private/recipe.yaml", "../recipe.yaml", "outside it"),
    ],
)
def test_a_manifest_that_cannot_be_used_says_why(copy, old, new, message):
    (manifest := copy / "manifest.json").write_text(manifest.read_text().replace(old, new, 1))
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        scrubgym.verify(copy)


def test_an_environment_on_a_corpus_keeps_to_its_split_and_finds_a_bundle_by_id(shop, unpacked):
    tasks = [json.loads((folder / "task.json").read_text()) for folder in unpacked]
    env = scrubgym.make(corpus=shop, split="test")
    assert {env.reset(seed=seed).task_id for seed in range(12)} == {
        task["id"] for task in tasks if task["split"] == "test"
    }
    assert env.reset(difficulty="easy").task_name == "tidy_customers"
    assert scrubgym.make(corpus=shop).reset(task_id=tasks[3]["id"]).brief == tasks[3]["brief"]
    with pytest.raises(scrubgym.ScrubgymError, match="There is no task"):
        env.reset(task_id=next(task["id"] for task in tasks if task["split"] == "train"))
    with pytest.raises(scrubgym.ScrubgymError, match="`rows` cannot apply"):
        env.reset(rows=50)


def test_the_manifest_commits_to_the_secret(shop):
    committed = json.loads((shop / "manifest.json").read_text())["secret_hash"]
    assert committed == hashlib.sha256(b"scrubgym secret 1").hexdigest()


def test_a_rebuild_finds_tasks_that_were_swapped_along_with_their_checksums(copy, tmp_path):
    assert scrubgym.verify(copy, rebuild=True) == 7
    scrubgym.build(ROOT / "examples" / "shop.yaml", other := tmp_path / "other", seed=2, count=5)
    manifest, name = json.loads((copy / "manifest.json").read_text()), "public/test-00000.parquet"
    manifest["checksums"][name] = hashlib.sha256((other / name).read_bytes()).hexdigest()
    shutil.copy(other / name, copy / name)
    (copy / "manifest.json").write_text(json.dumps(manifest))
    assert scrubgym.verify(copy) == 7
    with pytest.raises(scrubgym.ScrubgymError, match=f"other bytes for {name}"):
        scrubgym.verify(copy, rebuild=True)
    with pytest.raises(scrubgym.ScrubgymError, match="not what"):
        scrubgym.verify(copy, recipe="tabular")
