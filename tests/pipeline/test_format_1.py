"""What format version 1 stored must open for ever. Never write these files anew."""

import json

import pytest

import scrubgym
from scrubgym.core.results import Evaluation
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import read_stored
from scrubgym.pipeline.grading import grade_outputs
from scrubgym.recipes.recipe import load_recipe
from tests.drawing import answer_of, csv_of, edited
from tests.manual import ROOT

STORED = ROOT / "tests" / "data" / "format-1"


def test_stored_outputs_get_their_stored_results():
    stored = json.loads((STORED / "results.json").read_text("utf-8"))
    graded = scrubgym.grade(STORED / "corpus", STORED / "outputs").model_dump(mode="json")
    assert read_stored(Evaluation, STORED / "results.json").score == graded["score"]
    # Version 1 counted a duplicate as fixed where the output dropped row 56, and kept its copy,
    # row 8, which lacks a value.
    duplicates = stored["tasks"][1]["by_kind"]["near_duplicate"]
    assert duplicates == {"fixed": 2, "of": 3}
    duplicates["fixed"] = 1
    for then, now in zip(stored["tasks"], graded["tasks"], strict=True):
        assert {field: now[field] for field in then} == then


def test_stored_results_are_of_scoring_version_1_and_new_ones_of_version_2():
    stored = read_stored(Evaluation, STORED / "results.json")
    new = Evaluation(agent="a", corpus=stored.corpus, tasks=stored.tasks)
    assert stored.scoring == Evaluation.model_validate_json(stored.model_dump_json()).scoring == 1
    assert Evaluation.model_validate_json(new.model_dump_json()).scoring == 2


def test_the_corrections_of_version_2_apply_to_the_stored_corpus():
    bundles = [bundle for bundle in Corpus.open(STORED / "corpus") if bundle.task.env == "tabular"]
    outputs, restored, respelt = {}, [], []
    for bundle in bundles:
        rules, rows = json.loads(bundle.private.rules), answer_of(bundle)
        transformed = {transform["column"] for transform in rules["transforms"]}
        types = {c["name"]: c["type"] for c in rules["columns"] if c["name"] not in transformed}
        originals = [
            (str(place), entry.at, clean)
            for entry in bundle.private.ledger.entries
            if entry.repair in ("median", "mean", "mode", "empty") and entry.at in types
            for place, clean in zip(entry.places, entry.clean, strict=True)
        ]
        spellings = {"int": lambda cell: f"{int(cell):e}", "bool": str.title}
        rows = [
            {"": index} | {n: v and spellings.get(types.get(n), str)(v) for n, v in row.items()}
            for index, row in enumerate(edited(rows, originals))
        ]
        outputs[bundle.task.id] = csv_of(rows)
        restored += originals
        respelt.append(list(types.values()).count("bool"))

    results = grade_outputs(bundles, lambda bundle: outputs[bundle.task.id])
    assert restored
    assert any(respelt)
    assert [result.wrong_after for result in results] == respelt
    for result, columns in zip(results, respelt, strict=True):
        others = [failure for failure in result.failed if "is one of its labels" not in failure]
        assert others == ["no column is in pandas' spelling"] * bool(columns)


def test_a_rebuild_names_the_version_that_it_needs():
    with pytest.raises(scrubgym.ScrubgymError, match=r"needs scrubgym 0\.1\.0"):
        scrubgym.verify(STORED / "corpus", rebuild=True)


def test_the_stored_corpus_verifies_unpacks_and_is_still_solved(tmp_path):
    assert scrubgym.verify(STORED / "corpus") == 5
    assert len(list(scrubgym.unpack(STORED / "corpus", tmp_path, answers=True).iterdir())) == 7
    # This policy is newer than the corpus, whose tasks were not drawn to resist it.
    failing = {row.agent for row in scrubgym.audit(STORED / "corpus").standings if row.problem}
    assert failing == {"deduplicate"}


def test_a_stored_transcript_replays_and_its_run_is_graded():
    (path,) = (STORED / "played" / "transcripts").iterdir()
    transcript = json.loads(path.read_text("utf-8"))
    env = scrubgym.make(env=transcript["env"], corpus=STORED / "corpus")
    env.reset(task_id=transcript["id"])
    rewards = [env.step(step["action"]).reward for step in transcript["steps"]]
    assert rewards == [step["reward"] for step in transcript["steps"]]
    assert scrubgym.grade(STORED / "corpus", STORED / "played").score == transcript["score"] > 0


def test_the_stored_recipe_loads():
    names = [task.name for task in Corpus.open(STORED / "corpus").manifest.tasks]
    assert list(load_recipe(STORED / "recipe.yaml").task_names()) == names
