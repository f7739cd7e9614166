"""Functions and programs as agents, and runs on part of a corpus."""

import json
import sys
from threading import Event

import psutil
import pytest

import scrubgym
from scrubgym.cli import printing
from scrubgym.cli.running import run
from scrubgym.generation.family import family_of
from scrubgym.pipeline.external_agents import external_agent
from tests.manual import ROOT, code_blocks
from tests.processes import is_alive, wait_for


def tables_only(task):
    if task.env != "tabular":
        raise ValueError("Not my job.")
    return family_of(task.env).agent("reference").solve(task).decode()


def played(line, task, **options):
    return external_agent(scrubgym.Command(line, **options)).play(task, Event())


def test_a_crash_scores_zero_and_is_not_excused(corpus, out, caplog):
    graded = scrubgym.grade(corpus, scrubgym.run(corpus, tables_only, out, limit=2))
    assert [(r.status, r.score) for r in graded.tasks] == [("graded", 1), ("missing", 0)]
    assert graded.tasks[1].reason.endswith("ValueError: Not my job.")
    assert graded.agent.endswith("test_own_agents:tables_only")
    assert "failed in 1 of 2 episodes" in caplog.text


def test_a_finished_run_of_ones_own_code_is_played_afresh(corpus, tasks, out):
    for text in ("old", "new"):
        scrubgym.run(corpus, lambda task, text=text: text, out, limit=1)
        assert (out / f"{tasks[0].id}.csv").read_text() == text


def test_the_manuals_agent_runs_from_the_current_folder(corpus, tasks, out, tmp_path, monkeypatch):
    (example,) = (b for b in code_blocks("docs/agents.md", "python") if "def clean" in b)
    (tmp_path / "my_agent.py").write_text(example)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    graded = scrubgym.grade(corpus, scrubgym.run(corpus, "my_agent:clean", out, limit=3))
    assert [result.status for result in graded.tasks] == ["graded", "missing", "graded"]
    transcript = json.loads((out / "transcripts" / f"{tasks[0].id}.json").read_text("utf-8"))
    assert transcript["steps"][-1]["action"] == {"action_type": "submit"}
    assert transcript["score"] == graded.tasks[0].score


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda task: {"a": 1}, "it returned a dict"),
        (lambda task: lambda obs: {"action_type": "scrub"}, "action_type"),
        (lambda task: sys.exit(3), "SystemExit: 3"),
    ],
)
def test_a_function_that_misbehaves_has_failed(tasks, function, reason):
    attempt = external_agent(function).play(tasks[0], Event())
    assert (attempt.output, attempt.record.errored) == (None, None)
    assert reason in attempt.record.failed


def test_a_program_sees_the_public_half_and_is_named_after_its_folder(corpus, tasks, out):
    command = 'find . ! -type d | cut -c 3-; cp "$SCRUBGYM_INPUT" "$SCRUBGYM_OUTPUT"'
    run(corpus, out, agent_command=command, limit=3)
    for task in tasks[:3]:
        transcript = json.loads((out / "transcripts" / f"{task.id}.json").read_text("utf-8"))
        assert set(transcript["log"].split()) == {"TASK.md", "task.json", *task.files}
        assert next(out.glob(f"{task.id}.*")).read_bytes() in task.files.values()
    assert json.loads((out / "run.json").read_text())["agent"] == "out"


def test_a_program_that_runs_out_of_time_is_ended_with_its_children(tasks):
    attempt = played("sleep 600 & echo $! > output.csv; wait", tasks[0], timeout=1)
    assert attempt.record.failed == "The command was stopped after 1 s."
    pid = int(attempt.output)
    wait_for(lambda: not any(p.pid == pid and is_alive(p) for p in psutil.process_iter()))


@pytest.mark.parametrize(
    ("line", "output", "failed"),
    [
        ("printf x > input.csv", b"x", None),
        ("printf x > output.csv; exit 3", b"x", "The command exited with 3."),
        ("echo Oh.", None, "The command wrote no output.csv. Its last line: 'Oh.'"),
        (
            "mkfifo output.csv",
            None,
            "The command left an output that was refused, as it is not a file.",
        ),
    ],
)
def test_what_a_program_leaves_is_what_it_hands_in(tasks, line, output, failed):
    attempt = played(line, tasks[0])
    assert (attempt.output, attempt.record.failed) == (output, failed)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give one of"),
        ({"agent": "llm", "agent_command": "true"}, "Give one of"),
        ({"agent": "heuristic", "model": "m"}, "--model is only for --agent llm"),
        ({"agent": "heuristic", "limit": 0}, "at least 1"),
        ({"agent": "heuristic", "repeats": 0}, "from 1 to 1000"),
        ({"agent": "heuristic", "split": "tset"}, "Did you mean 'test'"),
        ({"agent": "heuristic", "name": "reference"}, "name of a built-in agent"),
        ({"agent": "absent_module:f"}, "No module named 'absent_module'"),
        ({"agent": "json:absent"}, "no attribute 'absent'"),
        ({"agent": "math:pi"}, "cannot be called"),
        ({"agent": "agent.py:f"}, "not like my_agent:clean"),
        ({"agent_command": "./absent"}, "Give full paths"),
        ({"agent_command": "true", "timeout": 0}, "above 0"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(corpus, out, options, message):
    with pytest.raises(scrubgym.ScrubgymError, match=message):
        run(corpus, out, **options)
    assert list(out.parent.iterdir()) == []


def test_a_program_that_never_hands_in_anything_is_an_error(corpus, out):
    with pytest.raises(scrubgym.ScrubgymError, match="failed in 1 of 1 episodes"):
        scrubgym.run(corpus, scrubgym.Command("false"), out, limit=1)


def test_a_part_is_graded_on_what_it_was_asked_to_play(corpus, tasks, out, capsys):
    scrubgym.run(corpus, "reference", out, split="test", limit=2, repeats=2)
    (out / "repeat-1" / f"{tasks[9].id}.csv").unlink()
    graded = scrubgym.grade(corpus, out)
    assert [(r.id, r.repeat, r.score) for r in graded.tasks] == [
        (tasks[9].id, 0, 1),
        (tasks[9].id, 1, 0),
        (tasks[10].id, 0, 1),
        (tasks[10].id, 1, 1),
    ]
    printing.evaluation(graded)
    printed = capsys.readouterr().out
    assert "2 of the corpus's 12 tasks (--split test --limit 2)" in printed
    assert "Score 0.750 on 2 tasks, 2 times each, 1 missing." in printed
    with pytest.raises(scrubgym.ScrubgymError, match="does not have"):
        scrubgym.grade(ROOT / "tests" / "data" / "format-1" / "corpus", out)
