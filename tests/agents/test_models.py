"""Whole runs of a model, through the `agent_outputs` asset."""

import json
import shutil
import signal
from threading import Barrier

import pytest

import scrubgym
from scrubgym.api.arguments import launcher_for
from scrubgym.core.agent import play
from scrubgym.core.results import Evaluation
from scrubgym.corpus.manifest import read_stored
from scrubgym.generation.family import family_of
from tests.agents.endpoint import KEY, called, failure, giving_up, said
from tests.manual import code_blocks
from tests.processes import contents, descendants, running, wait_for


@pytest.fixture(scope="module")
def solutions(tasks):
    """The reference solver's actions, by the text that opens each of the first three tasks."""
    families = [family_of(task.env) for task in tasks[:3]]
    played = [play(f.environment, f.reference, t) for f, t in zip(families, tasks, strict=False)]
    return {p.observations[0].text(): [a.model_dump_json() for a in p.actions] for p in played}


def transcripts(out):
    return [json.loads(path.read_text("utf-8")) for path in sorted(out.glob("**/transcripts/*"))]


@pytest.mark.parametrize(("replies", "form"), [("json", said), ("tools", called)])
def test_a_model_that_knows_the_way_scores_one(mock, corpus, out, solutions, replies, form):
    together = Barrier(3)

    def answer(asked):
        if asked.step == 0:
            together.wait(60)
        return form(solutions[asked.opening][asked.step])

    mock.answer = answer
    scrubgym.run(corpus, scrubgym.LLM(replies=replies), out, limit=3)
    graded = scrubgym.grade(corpus, out)
    assert (graded.agent, graded.score, graded.selection.of) == ("lab/model-1", 1, 12)
    assert [r.env for r in graded.tasks] == ["tabular", "sqlite", "json"]
    assert [r.tokens.completion for r in graded.tasks] == [7 * len(s) for s in solutions.values()]
    assert all(("tools" in asked.body) == (replies == "tools") for asked in mock.requests)
    assert {asked.authorization for asked in mock.requests} == {f"Bearer {KEY}"}


def test_the_readmes_commands_compare_two_models(mock, corpus, cli, tmp_path):
    (example,) = (block for block in code_blocks("README.md", "sh") if "--agent llm" in block)
    _, *commands = example.splitlines()  # The first line names an endpoint, and ours is the mock.
    shutil.copytree(corpus, tmp_path / "corpus")
    for command in commands:
        cli(*command.split()[1:], cwd=tmp_path)
    models = {asked.body["model"] for asked in mock.requests}
    report = (tmp_path / "report.html").read_text("utf-8")
    assert len(models) == 2
    assert [word for word in (*models, "Paired differences") if word not in report] == []


def test_a_transcript_replays_to_the_graded_score(mock, corpus, out, solutions, monkeypatch):
    def half_way(asked):
        actions = solutions[asked.opening]
        script = ["Hm."] * (len(actions) > 1) + actions[: len(actions) * 2 // 3] + actions[-1:]
        return said(script[asked.step])

    mock.answer = half_way
    scores = {
        r.id: r.score
        for r in scrubgym.grade(corpus, scrubgym.run(corpus, "llm", out, limit=3)).tasks
    }
    assert any(0 < score < 1 for score in scores.values())
    monkeypatch.chdir(corpus.parent)
    (example,) = (b for b in code_blocks("docs/agents.md", "python") if "def replay" in b)
    exec(example, variables := {})
    for path, transcript in zip(sorted(out.glob("transcripts/*")), transcripts(out), strict=True):
        assert variables["replay"](path) == transcript["score"] == scores[transcript["id"]]
        assert sum(step["reward"] for step in transcript["steps"]) > 0 or not transcript["score"]
        assert transcript["steps"][0]["prompt"] in solutions


def test_a_run_can_hide_the_breaches_and_is_then_not_resumed_without(cli, mock, corpus, out):
    def look(asked):
        problems = '{"action_type": "inspect", "params": {"view": "problems"}}'
        return giving_up(asked) if asked.step else said(problems)

    mock.answer = look
    scrubgym.run(corpus, "llm", out.with_name("shown"), limit=1)
    cli("run", corpus, "--agent", "llm", "--out", out, "--limit", 1, "--hide-breaches")
    shown, hidden = (asked for asked in mock.requests if asked.step)
    assert ("By column" in shown.opening, "By column" in hidden.opening) == (True, False)
    assert "does not show" not in shown.messages[-1]["content"]
    assert "does not show" in hidden.messages[-1]["content"]
    assert transcripts(out)[0]["steps"][0]["prompt"] == hidden.opening
    with pytest.raises(scrubgym.ScrubgymError, match="another agent's"):
        scrubgym.run(corpus, "llm", out, limit=1)


def test_a_public_copy_can_be_played_but_has_no_rewards(mock, corpus, out, tmp_path):
    public = shutil.copytree(corpus, tmp_path / "public", ignore=shutil.ignore_patterns("private"))
    (transcript,) = transcripts(scrubgym.run(public, "llm", out, limit=1))
    assert (transcript["score"], transcript["steps"][0]["reward"]) == (None, None)


def test_errored_episodes_exit_1_have_no_score_and_alone_are_played_again(cli, mock, corpus, out):
    mock.script = [giving_up, failure(503, f"Down for {KEY}")]
    command = ["run", corpus, "--agent", "llm", "--out", out, "--split", "test", "--repeats", 2]
    done = cli(*command, "--retries", 0, "--workers", 1, code=1)
    assert "1 of 6 episodes errored" in done.stderr
    assert "503: Down for [key]." in done.stderr
    graded = scrubgym.grade(corpus, out)
    assert [(r.repeat, r.score) for r in graded.tasks[:3]] == [(0, 0), (1, None), (0, 0)]
    assert (graded.errored, len(graded.tasks), len(mock.requests)) == (1, 6, 6)

    scrubgym.run(corpus, "llm", out, split="test", repeats=2)
    assert (scrubgym.grade(corpus, out).errored, len(mock.requests)) == (0, 7)


def test_a_refusal_stops_the_run_and_keeps_what_was_paid_for(mock, corpus, out):
    mock.answer = failure(401)
    with pytest.raises(scrubgym.ScrubgymError, match="answered 401"):
        scrubgym.run(corpus, "llm", out, workers=1)
    assert (len(mock.requests), list(out.parent.iterdir())) == (1, [])

    mock.script, mock.answer = [giving_up] * 2, failure(402)
    with pytest.raises(
        scrubgym.ScrubgymError, match=r"answered 402.* 2 finished episodes are kept"
    ):
        scrubgym.run(corpus, "llm", out, workers=1)
    assert (len(mock.requests), scrubgym.grade(corpus, out).errored) == (4, 10)


def test_a_dead_endpoint_ends_the_run_but_a_few_bad_tasks_never_hold_it_up(mock, corpus, out):
    mock.script, mock.answer = [failure(400)] * 10, mock.hanging
    with pytest.raises(scrubgym.ScrubgymError, match="12 of 12 episodes errored"):
        scrubgym.run(corpus, "llm", out, workers=1)
    bad = {asked.opening for asked in mock.requests[:10]}
    mock.answer = lambda asked: failure(400) if asked.opening in bad else giving_up(asked)
    with pytest.raises(scrubgym.ScrubgymError, match="10 of 12 episodes errored"):
        scrubgym.run(corpus, "llm", out, workers=1)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_without_paying_again(mock, corpus, out, tmp_path, how):
    mock.script, mock.answer = [giving_up] * 4, mock.hanging
    command = ["run", corpus, "--agent", "llm", "--out", out]
    ignored = signal.signal(signal.SIGINT, signal.default_int_handler)  # As in a background job.
    with running("scrubgym", *command, log=tmp_path / "log") as process:
        signal.signal(signal.SIGINT, ignored)
        wait_for(lambda: len(mock.requests) == 8 and len(transcripts(tmp_path)) == 4)
        # A terminal sends Ctrl-C to every process of the job.
        for member in descendants(process) if how == signal.SIGINT else ():
            member.send_signal(how)
        process.send_signal(how)
        assert process.wait(60) != 0
    assert not out.exists()
    assert "Traceback" not in (tmp_path / "log").read_text()

    mock.answer = giving_up
    scrubgym.run(corpus, "llm", out)
    assert (len(mock.requests), len(transcripts(out))) == (8 + 8, 12)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["log", "out"]


def test_paid_episodes_are_added_to_and_only_thrown_away_on_request(mock, corpus, out):
    scrubgym.run(corpus, "llm", out, limit=1)
    before = contents(scrubgym.run(corpus, "llm", out, limit=2))
    for agent, limit, why in [
        (scrubgym.LLM(model="other"), 2, "their model is lab/model-1"),
        ("llm", 1, "leaves them out"),
        ("heuristic", 2, "another agent's"),
    ]:
        with pytest.raises(scrubgym.ScrubgymError, match=why):
            scrubgym.run(corpus, agent, out, limit=limit)
    assert (len(mock.requests), contents(out)) == (2, before)
    scrubgym.run(corpus, "llm", out, limit=1, restart=True)
    assert (len(mock.requests), len(transcripts(out))) == (3, 1)


def test_dagster_itself_can_run_the_model_but_loads_no_code_by_name(mock, corpus):
    launcher = launcher_for(corpus, None)
    launcher._launch("baseline", "llm")
    graded = read_stored(Evaluation, launcher.catalog.results(launcher.release, "llm"))
    assert (graded.agent, len(graded.tasks), len(mock.requests)) == ("lab/model-1", 12, 12)
    with pytest.raises(scrubgym.ScrubgymError, match="cannot be run from here"):
        launcher._launch("run", "json:loads")


def test_no_key_is_stored_anywhere(mock, corpus, tmp_path, dagster_home):
    mock.script = [said(f"Your key is {KEY}."), giving_up, failure(400, KEY), failure(404, KEY)]
    with pytest.raises(scrubgym.ScrubgymError, match="answered 404") as raised:
        scrubgym.run(corpus, "llm", tmp_path / "model", workers=1)
    command = scrubgym.Command(f"echo $HF_TOKEN; cp input.csv output.csv # {KEY}")
    scrubgym.run(corpus, command, tmp_path / "program", limit=1)
    stored = {**contents(tmp_path), **contents(dagster_home)}
    assert any(b"answered 404: [key]" in data for data in contents(dagster_home).values())
    assert [name for name, data in stored.items() if KEY.encode() in data] == []
    assert KEY not in str(raised.value)
