"""One episode against an endpoint that fails, or a model that does."""

import json
import time
from email.utils import formatdate
from threading import Event

import pytest

import scrubgym
from scrubgym.agents.llm.settings import key_for
from scrubgym.core.agent import Refused
from scrubgym.pipeline.episodes import agent_for
from scrubgym.pipeline.external_agents import external_agent
from tests.agents.endpoint import KEY, Answer, called, failure, said
from tests.processes import free_port

INSPECT = '{"action_type": "inspect"}'
NO_REPLIES = [
    failure(429),
    failure(500),
    Answer("<html>Bad gateway</html>", 502),
    Answer({"choices": []}),
    Answer({"choices": None}),
    Answer({"error": {"message": "Overloaded"}}),
    Answer("<html>Welcome</html>"),
    said("", "error"),
    said('{"action_type": "undo"}', "abort"),
    said("", "insufficient_system_resource"),
    failure(200, code=502),
]


@pytest.fixture
def play(mock, tasks):
    return lambda **options: external_agent(scrubgym.LLM(**options)).play(tasks[0], Event())


@pytest.mark.parametrize("answer", NO_REPLIES)
def test_a_temporary_failure_is_tried_again_and_costs_the_model_nothing(mock, play, answer):
    mock.script = [answer, answer]
    record = play().record
    assert (len(mock.requests), record.errored) == (3, None)
    assert [step.action for step in record.steps] == [{"action_type": "submit"}]


@pytest.mark.parametrize("answer", NO_REPLIES)
def test_a_lasting_failure_is_errored_and_hands_in_nothing(mock, play, answer):
    mock.script, mock.answer = [said(INSPECT)], answer
    attempt = play(retries=2)
    assert (attempt.output, len(attempt.record.steps), len(mock.requests)) == (None, 1, 4)
    assert "Tried 3 times" in attempt.record.errored


def test_a_timeout_is_tried_again_and_then_errored(mock, play):
    mock.answer = mock.hanging
    assert "timed out after 0.1 s. Tried 2 times" in play(timeout=0.1, retries=1).record.errored


def test_an_endpoint_that_is_down_is_errored(play):
    attempt = play(base_url=f"http://127.0.0.1:{free_port()}/v1", retries=0)
    assert "could not be reached" in attempt.record.errored


def test_the_pauses_grow_and_honour_retry_after(mock, tasks):
    class Unhurried(Event):
        def wait(self, timeout):
            pauses.append(timeout)

    pauses, later = [], formatdate(time.time() + 500, usegmt=True)
    mock.script = [failure(503)] * 3 + [
        failure(429, headers={"Retry-After": wait}) for wait in ("40", later, "soon")
    ]
    assert external_agent("llm").play(tasks[0], Unhurried()).record.errored is None
    assert pauses[0] <= pauses[1] <= pauses[2] <= pauses[5] < 1
    assert (pauses[3], pauses[4]) == (40, pytest.approx(450, abs=50))


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (failure(400, "Too many tokens"), "400: Too many tokens."),
        (failure(429, headers={"Retry-After": "86400"}), "a wait of 86400 s"),
    ],
)
def test_what_waiting_cannot_fix_is_errored_at_once(mock, play, answer, reason):
    mock.answer = answer
    assert reason in play().record.errored
    assert len(mock.requests) == 1


@pytest.mark.parametrize(
    "answer", [failure(401), failure(402), failure(404), failure(429, code="insufficient_quota")]
)
def test_a_refusal_is_not_tried_again(mock, play, answer):
    mock.answer = answer
    with pytest.raises(Refused, match=f"answered {answer.status}"):
        play()
    assert len(mock.requests) == 1


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (said("I would trim it."), "no JSON object"),
        (said(None), "no JSON object"),
        (said("\ud800"), "no JSON object"),
        (said('{"action_type": "scrub"}'), "Bad action: action_type"),
        (said('{"action_type": "submit"} or else', "length"), "cut off"),
        (called('{"action_type": "sub'), "not valid JSON"),
        (called('{"action_type": "submit"}', name="finish"), "The only tool is `act`"),
    ],
)
def test_a_bad_reply_is_the_models_own_wasted_step(mock, play, answer, reason):
    mock.script = [answer]
    record = play().record
    assert (record.errored, len(record.steps)) == (None, 2)
    assert reason in record.steps[0].wasted
    *_, echoed, told = mock.requests[1].messages
    assert "tool_calls" not in echoed
    assert reason in told["content"]
    assert told["content"].endswith("19 steps left.")


def test_each_tool_call_in_the_history_has_its_answer(mock, play):
    mock.script = [called(INSPECT, '{"action_type": "submit"}')]
    assert len(play(replies="tools").record.steps) == 2
    *_, call, answer = mock.requests[1].messages
    assert [each["id"] for each in call["tool_calls"]] == [answer["tool_call_id"]] == ["c0"]
    assert answer["content"].startswith("Only your first call")


def test_only_the_options_that_were_given_are_sent(mock, play):
    play()
    play(replies="schema", temperature=0, max_tokens=9, model="other")
    plain, full = (asked.body for asked in mock.requests)
    assert set(plain) == {"model", "messages"}
    assert (full["model"], full["temperature"], full["max_tokens"]) == ("other", 0, 9)
    assert "action_type" in full["response_format"]["json_schema"]["schema"]["properties"]


def test_tokens_that_were_not_counted_are_not_made_up(mock, play):
    mock.script = [Answer({"choices": [{"message": {"content": INSPECT}}]})]
    assert play().record.tokens is None


@pytest.mark.parametrize("reply", [said(INSPECT), called(INSPECT), said("word " * 5000)])
def test_a_long_episode_stays_within_its_budget_and_keeps_the_brief(mock, play, tasks, reply):
    opened = play().record
    budget = len(opened.system) + len(opened.steps[0].prompt) + 1000
    mock.requests.clear()
    mock.answer = reply
    steps = play(context_chars=budget).record.steps
    assert (len(steps), steps[-1].left_out > 10) == (20, True)
    for asked, step in zip(mock.requests, steps, strict=True):
        calls = [call for message in asked.messages for call in message.get("tool_calls", [])]
        texts = [m["content"] or "" for m in asked.messages]
        assert len("".join([*texts, *(c["function"]["arguments"] for c in calls)])) <= budget
        assert asked.opening.startswith(tasks[0].brief)
        assert asked.messages[-1]["content"] == step.prompt


def test_a_task_is_never_cut_to_fit(mock, play):
    assert "needs a --context-chars of" in play(context_chars=1000).record.errored
    assert mock.requests == []


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.openai.com/v1", "of-openai"),
        ("https://router.huggingface.co/v1", KEY),
        ("http://127.0.0.1:1/v1", KEY),
    ],
)
def test_a_provider_gets_its_own_key(mock, monkeypatch, url, key):
    monkeypatch.setenv("OPENAI_API_KEY", "of-openai\n")
    assert key_for(scrubgym.LLM(base_url=url)) == key


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [
        ({"API_BASE_URL": ""}, {}, "Set API_BASE_URL"),
        ({"MODEL_NAME": ""}, {}, "Set MODEL_NAME"),
        ({"API_BASE_URL": "127.0.0.1:1"}, {}, "must be like"),
        ({"API_BASE_URL": "http://127.0.0.1:port"}, {}, "must be like"),
        ({"API_BASE_URL": f"http://me:{KEY}@127.0.0.1:1"}, {}, "password"),
        ({"HF_TOKEN": f"{KEY}\nmore"}, {}, "HF_TOKEN has a character"),
        ({}, {"key_variable": KEY}, "Give its name"),
        ({}, {"replies": "tool"}, "Did you mean 'tools'"),
        ({}, {"timeout": float("nan")}, "timeout must be"),
    ],
)
def test_a_bad_setting_is_named_and_no_key_is(play, monkeypatch, variables, options, message):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(scrubgym.ScrubgymError, match=message) as raised:
        play(**options)
    assert KEY not in str(raised.value)


def test_a_solver_gives_the_output_or_raises(mock, tasks):
    table, document = tasks[0], tasks[2]
    assert json.loads(agent_for("llm", "json").solve(document)) == {}
    assert agent_for("unchanged", "tabular").solve(table) == table.files["input.csv"]
    with pytest.raises(scrubgym.ScrubgymError, match="Did you mean 'heuristic'"):
        agent_for("heuristc", "tabular")
    mock.answer = failure(400)
    with pytest.raises(scrubgym.ScrubgymError, match="answered 400"):
        agent_for("llm", "tabular").solve(table)


def test_a_model_cleans_a_file_and_one_that_cannot_be_reached_writes_nothing(mock, tmp_path):
    cities = [" Oslo", *["Oslo", "Lyon"] * 20]
    (dirty := tmp_path / "dirty.csv").write_text(
        "id,city\n" + "".join(f"{n},{city}\n" for n, city in enumerate(cities))
    )
    mock.answer = failure(400)
    with pytest.raises(scrubgym.ScrubgymError, match="answered 400"):
        scrubgym.clean(dirty, "llm", tmp_path / "cleaned.csv")
    assert list(tmp_path.iterdir()) == [dirty]
    mock.answer = said('{"action_type": "trim_strings", "column": "city"}')
    log = scrubgym.clean(dirty, "llm", tmp_path / "cleaned.csv")
    assert log.agent == "lab/model-1"
    assert [(change.line, change.new, change.by) for change in log.changes] == [
        (2, "Oslo", "agent")
    ]
