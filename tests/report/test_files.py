"""What `leaderboard` prints and writes, and what it keeps to itself."""

import csv
import json
import re
import shutil

import pytest

import scrubgym
from scrubgym.cli.commands import app
from scrubgym.core.bundle import Expectation
from scrubgym.corpus.outputs import Outputs
from scrubgym.expectations.gx import Validator, frame_of
from scrubgym.pipeline.grading import evaluate
from scrubgym.pipeline.workers import Workers
from scrubgym.report import formatting
from scrubgym.report.data_docs import write_data_docs
from scrubgym.report.diffs import UnitValues
from scrubgym.report.html import render
from scrubgym.report.scorecard import Scorecard
from scrubgym.report.worst import worst_tasks
from scrubgym.tables.table import cells_of
from tests.report.agents import AGENT, CORPUS, MARKUP, STORED, board_of


def leaderboard(capsys, *arguments):
    app(["leaderboard", *map(str, arguments)], standalone_mode=False)
    return capsys.readouterr().out


def test_the_exports_and_a_report_without_answers_have_nothing_private(graded, tmp_path, capsys):
    page, sheet = tmp_path / "public.html", tmp_path / "figures.csv"
    options = ["--json", "--csv", sheet, "--report", page, "--no-answers"]
    printed = leaderboard(capsys, graded / "corpus", *options)
    private = (graded / "report.html").read_text("utf-8")
    for secret in ("Commercial", "EMP-32839", "c88e7a50eee6", "equals the answer", "Private"):
        assert secret in private
        assert secret not in printed + sheet.read_text("utf-8") + page.read_text("utf-8")
    assert str(graded) not in private + printed

    rows = csv.DictReader(sheet.read_text("utf-8-sig").splitlines())
    scores = {row["agent"]: float(row["value"]) for row in rows if row["by"] == "all"}
    entrants = json.loads(printed)["entrants"]
    assert scores == pytest.approx({e["agent"]: e["score"] for e in entrants}, abs=1e-6)
    assert scores[AGENT] == pytest.approx(0.9 / 7, abs=1e-6)


def test_the_terminal_gets_the_ranking_and_the_pairs(graded, capsys):
    printed = leaderboard(capsys, graded / "corpus")
    assert re.search(r"heuristic +0\.432 +0\.\d+ to 0\.\d+ +7 +0 +14\.3%", printed)
    assert re.search(rf"heuristic vs {AGENT}: \+0\.304 \(.*\) on 7 shared tasks: not set", printed)


def test_an_output_that_changed_or_went_after_grading_is_not_shown(tmp_path):
    outputs = Outputs.open(shutil.copytree(STORED / "outputs", tmp_path / "outputs"))
    cards = [Scorecard.of(evaluate(CORPUS, outputs, Workers(1, None)), outputs)]
    (outputs.path / "json_hard-bdc7674b51cf.json").write_text('"afterthought"')
    (outputs.path / "clean-62a43f8eefb7.sqlite").unlink()

    failures = worst_tasks(CORPUS, cards)
    withheld = {f.task.name: f.withheld for f in failures if f.output is None}
    assert (sorted(withheld), len(failures)) == (["clean", "json_hard"], 6)
    assert "changed after it was graded" in withheld["json_hard"]
    assert "moved or deleted" in withheld["clean"]
    page = render(board_of(*cards), failures).decode()
    assert withheld["json_hard"] in page
    assert "afterthought" not in page

    outputs.path.rename(tmp_path / "elsewhere")
    assert all("moved" in failure.withheld for failure in worst_tasks(CORPUS, cards))


@pytest.mark.slow
def test_a_run_with_repeats_shows_the_output_of_its_worst_repeat(tmp_path):
    outputs = scrubgym.run(CORPUS.path, "reference", tmp_path / "run", limit=1, repeats=2)
    (second,) = (outputs / "repeat-1").glob("*.csv")
    second.write_bytes(damaged := second.read_bytes().rsplit(b"\n", 2)[0])
    outputs = Outputs.open(outputs)
    cards = [Scorecard.of(evaluate(CORPUS, outputs, Workers(1, None)), outputs)]
    (failure,) = worst_tasks(CORPUS, cards)
    assert (failure.result.repeat, failure.output) == (1, damaged)
    (entrant,) = board_of(*cards).entrants
    assert (entrant.covered, entrant.episodes, entrant.rows_lost) == (1, 2, 0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Nothing has been graded"),
        ({"report": "figures.json"}, "ends in .html"),
        ({"csv": "."}, "ends in .csv"),
        ({"data_docs": "docs", "answers": False}, "always show answers"),
    ],
)
def test_a_mistake_is_named(tmp_path, options, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        scrubgym.leaderboard(shutil.copytree(CORPUS.path, tmp_path / "corpus"), **options)


def test_data_docs_replace_their_own_folder_and_no_other(tmp_path):
    write_data_docs("first", [], out := tmp_path / "docs")
    write_data_docs("second", [], out)
    (out / "notes.txt").write_text("mine")
    with pytest.raises(scrubgym.ScrubgymError, match=r"notes\.txt"):
        write_data_docs("third", [], out)
    assert "second" in (out / "index.html").read_text("utf-8")


def test_data_docs_take_no_name_or_error_for_markup():
    rules = [
        Expectation("expect_column_values_to_be_unique", {"column": name}, "")
        for name in (MARKUP, f"no such {MARKUP}")
    ]
    frame = frame_of({MARKUP: cells_of([MARKUP, MARKUP])})
    page = Validator().data_docs(MARKUP, MARKUP, [(frame, rules)])
    assert "img id=planted" in page
    assert "<img id=planted" not in page


@pytest.mark.parametrize(
    ("output", "answer", "shown"),
    [
        (" a  b", "a b", "·a··b"),
        ("a\xa0b\u202e", "a b", r"a\xa0b\u202e"),
        ("x" * 500 + "!", "x" * 500 + "?", "…" + "x" * 59 + "!"),
    ],
)
def test_what_makes_a_value_wrong_can_be_seen(output, answer, shown):
    assert formatting.value(output, UnitValues("", output, answer)) == shown
