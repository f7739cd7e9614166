"""`scrubgym.score`, which must agree with `grade`."""

import json
import shutil
import subprocess
import sys

import pytest

import scrubgym
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.outputs import Outputs
from scrubgym.pipeline.grading import evaluate
from scrubgym.pipeline.workers import Workers
from tests.manual import ROOT

CORPUS, OUTPUTS = (ROOT / "tests/data/format-1" / name for name in ("corpus", "outputs"))
TABLE = "table_easy-c88e7a50eee6"
OUTPUT = OUTPUTS / f"{TABLE}.csv"


def test_it_gives_what_grade_gives_from_a_path_or_from_bytes(tmp_path):
    shutil.copytree(OUTPUTS, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("run.*"))
    next(tmp_path.glob("json_easy-*")).write_text("{")
    next(tmp_path.glob("json_hard-*")).unlink()
    results = evaluate(Corpus.open(CORPUS), Outputs.open(tmp_path), Workers(1)).tasks
    assert {result.status for result in results} == {"graded", "missing", "unreadable"}
    for result in results:
        path = next(tmp_path.glob(f"{result.id}.*"), None)
        assert scrubgym.score(CORPUS, result.id, path or tmp_path / "absent") == result
        assert scrubgym.score(CORPUS, result.id, path and path.read_bytes()) == result


def test_it_loads_neither_dagster_nor_great_expectations_and_the_command_prints_it():
    code = (
        "import atexit, sys\n"
        "atexit.register(lambda: print({'dagster', 'great_expectations'} & {*sys.modules}))\n"
        "from scrubgym.cli import main; main()"
    )
    arguments = [sys.executable, "-c", code, "score", CORPUS, TABLE, OUTPUT, "--json"]
    printed, loaded = subprocess.check_output(arguments, text=True).splitlines()
    assert json.loads(printed) == scrubgym.score(CORPUS, TABLE, OUTPUT).model_dump(mode="json")
    assert loaded == "set()"


def test_too_many_bytes_are_unreadable():
    result = scrubgym.score(CORPUS, TABLE, bytes(11 << 20))
    assert (result.status, result.score) == ("unreadable", 0)
    assert "limit of 10 MB" in result.reason


def test_mistakes_are_errors_and_not_a_score_of_nothing(tmp_path):
    shutil.copytree(CORPUS, copy := tmp_path / "corpus")
    assert scrubgym.score(copy, TABLE, str(OUTPUT)).status == "graded"
    shutil.rmtree(copy / "private")
    for arguments, words in [
        ((copy, TABLE, OUTPUT), "has no private/"),
        ((tmp_path, TABLE, OUTPUT), "is not a corpus"),
        ((CORPUS, TABLE[:-1], OUTPUT), f"Did you mean '{TABLE}'"),
        ((CORPUS, TABLE, OUTPUT.read_text()), "contents as bytes"),
        ((CORPUS, TABLE, {"a": 1}), "not a dict"),
    ]:
        with pytest.raises(scrubgym.ScrubgymError, match=words):
            scrubgym.score(*arguments)
