import json

import pytest

import scrubgym
from tests.envs.json_repair.tasks import NAMES, TEXT, WHOLE, closed, write_files


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("json")
    scrubgym.build("json", folder / "corpus", seed=1, count=5, workers=1)
    scrubgym.unpack(folder / "corpus", folder / "tasks", answers=True)
    return folder / "corpus"


def unpacked(corpus):
    return sorted((corpus.parent / "tasks").iterdir())


def test_every_answer_passes_its_own_suite(corpus, tmp_path):
    for task in unpacked(corpus):
        assert {"task.json", "input.txt", "schema.json"} < {path.name for path in task.iterdir()}
        (tmp_path / f"{task.name}.json").write_bytes((task / "answer.json").read_bytes())
    results = scrubgym.grade(corpus, tmp_path, workers=1).tasks
    assert [(r.score, r.passed, r.rubric.total) for r in results] == [(1, True, 1)] * 15
    assert all(units.fixed == units.of for r in results for units in r.by_kind.values())


@pytest.mark.parametrize("agent", ["heuristic", "delete_rejected"])
def test_the_environment_counts_as_the_suite_does(corpus, tmp_path, agent):
    outputs = scrubgym.run(corpus, agent, tmp_path / agent, workers=1)
    env, results = scrubgym.make(corpus=corpus), scrubgym.grade(corpus, outputs, workers=1).tasks
    for result in results:
        env.reset(task_id=result.id)
        obs = env.step({"repaired_json": (outputs / f"{result.id}.json").read_bytes().decode()})
        assert (obs.score, obs.rubric) == (result.score, result.rubric)
        assert result.passed == (obs.rubric.total == 1)
    assert any(result.status == "graded" and not result.passed for result in results)


def test_a_corpus_also_plays_one_task_of_each_name_in_order(corpus):
    env = scrubgym.make(corpus=corpus, split="test")
    seen = [env.reset(seed=1), *(env.step({"repaired_json": "{}"}) for _ in range(2))]
    assert tuple(obs.task_name for obs in seen) == NAMES


def test_grade_reports_each_bad_output_and_goes_on(corpus, tmp_path, cli):
    deep, long, surplus, *_ = (tmp_path / f"{task.name}.json" for task in unpacked(corpus))
    deep.write_text("[" * 100_000)
    with long.open("wb") as file:
        file.truncate(100 << 20)
    answer = (unpacked(corpus)[2] / "answer.json").read_text("utf-8")
    surplus.write_text('{"mood": 1,' + answer[1:], "utf-8")

    printed = json.loads(cli("grade", corpus, tmp_path, "--json", "--workers", 1).stdout)
    results = {f"{result['id']}.json": result for result in printed["tasks"]}
    for path, reason in ((deep, "nested deeper"), (long, "larger than")):
        result = results[path.name]
        assert (result["status"], result["score"]) == ("unreadable", 0)
        assert reason in result["reason"]
        assert result["rubric"]["total"] == 0
    assert results[surplus.name]["rubric"]["total"] == 0.4
    assert results[surplus.name]["rubric"]["wrong_paths"] == ["$.mood"]
    assert "the document satisfies its schema" in results[surplus.name]["failed"]


def test_the_fixed_examples_build_and_pass_the_audit(tmp_path):
    assert scrubgym.build("json-examples", tmp_path / "corpus", workers=1).size == 3
    assert scrubgym.audit(tmp_path / "corpus", workers=1).problems == []


def test_a_users_schema_and_one_example_become_a_corpus(tmp_path, cli):
    target = closed(name=TEXT, age=WHOLE, home=closed(city=TEXT, floor=WHOLE))
    rex = {"name": "Rex", "age": 3, "home": {"city": "Oslo", "floor": 2}}
    write_files(tmp_path, pet=target, rex=rex)
    cli("draft", "pet.json", "rex.json", "--out", "pets.yaml", cwd=tmp_path)
    built = scrubgym.build(tmp_path / "pets.yaml", tmp_path / "corpus", count=5, seed=1, workers=1)
    assert built.counts == {f"pet_{level}": {"train": 5} for level in ("easy", "medium", "hard")}
