"""What format version 1 stored must open and grade alike for ever. Never write these files anew."""

import json

import scrubgym
from scrubgym.core.results import Evaluation
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.manifest import read_stored
from scrubgym.recipes.recipe import load_recipe
from tests.manual import ROOT

STORED = ROOT / "tests" / "data" / "format-1"


def test_stored_outputs_get_their_stored_results():
    stored = json.loads((STORED / "results.json").read_text("utf-8"))
    graded = scrubgym.grade(STORED / "corpus", STORED / "outputs").model_dump(mode="json")
    assert read_stored(Evaluation, STORED / "results.json").score == graded["score"]
    for then, now in zip(stored["tasks"], graded["tasks"], strict=True):
        assert {field: now[field] for field in then} == then


def test_the_stored_corpus_verifies_unpacks_and_is_still_solved(tmp_path):
    assert scrubgym.verify(STORED / "corpus") == 5
    assert len(list(scrubgym.unpack(STORED / "corpus", tmp_path, answers=True).iterdir())) == 7
    assert scrubgym.audit(STORED / "corpus").problems == []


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
