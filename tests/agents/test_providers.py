"""Responses in the shapes that real providers give them."""

from threading import Event

import pytest

import scrubgym
from scrubgym.core.agent import Refused
from scrubgym.pipeline.external_agents import external_agent
from tests.agents.endpoint import Answer, called, failure, giving_up, said

INSPECT = '{"action_type": "inspect"}'
TABLE, DATABASE = 0, 1


@pytest.fixture
def play(mock, tasks):
    def play(task=TABLE, **options):
        return external_agent(scrubgym.LLM(**options)).play(tasks[task], Event()).record

    return play


def choice(**fields):
    return Answer({"choices": [fields]})


@pytest.mark.parametrize("answer", [said, called], ids=["text", "tool call"])
@pytest.mark.parametrize(
    "reasoning",
    [
        {"reasoning_content": "Look first."},
        {"reasoning_content": ""},
        {"reasoning": "Hm.", "reasoning_details": [{"type": "reasoning.encrypted", "data": "x"}]},
        {"extra_content": {"google": {"thought_signature": "x"}}},
    ],
)
def test_reasoning_is_sent_back_and_recorded(mock, play, answer, reasoning):
    mock.script = [first := answer(INSPECT)]
    first.body["choices"][0]["message"] |= reasoning
    assert [step.reasoning for step in play().steps] == [reasoning, None]
    assert mock.requests[1].messages[2].items() >= reasoning.items()


def test_a_field_that_an_endpoint_refuses_is_not_sent_again(mock, play):
    def answer(asked):
        if "max_tokens" in asked.body:
            return failure(400, "Unsupported parameter: 'max_tokens' is not supported here.")
        if any("reasoning_content" in message for message in asked.messages):
            return failure(400, "'messages.2' : property 'reasoning_content' is unsupported")
        return said(INSPECT, reasoning_content="Hm.") if asked.step < 2 else giving_up(asked)

    mock.answer = answer
    record = play(max_tokens=9, retries=0)
    assert (record.errored, len(record.steps), len(mock.requests)) == (None, 3, 5)
    assert mock.requests[-1].body["max_completion_tokens"] == 9

    mock.answer = failure(400, "Unknown field: strict")
    assert "Unknown field" in play().errored


@pytest.mark.parametrize(
    "answer",
    [
        failure(
            400, "Failed to call a function.", code="tool_use_failed", failed_generation=INSPECT
        ),
        failure(400, "Failed to generate JSON.", code="json_validate_failed"),
        failure(400, "Provider returned error", metadata={"raw": '{"code":"tool_use_failed"}'}),
        failure(500, "Failed to parse input at pos 12: <tool_call>", code=500),
        failure(500, "The model produced output that does not match the expected format"),
        choice(finish_reason="function_call_filter: MALFORMED_FUNCTION_CALL"),
        choice(message={}, finish_reason="error", native_finish_reason="MALFORMED_FUNCTION_CALL"),
    ],
)
def test_a_malformed_call_that_comes_as_an_error_is_a_wasted_step(mock, play, answer):
    mock.script = [answer]
    record = play(replies="tools")
    assert (record.errored, [step.action for step in record.steps]) == (
        None,
        [None, {"action_type": "submit"}],
    )
    assert mock.requests[1].messages[-1]["content"].endswith("parse the reply. 19 steps left.")


@pytest.mark.parametrize(
    "answer",
    [
        failure(200, "Insufficient credits", code=402),
        choice(message={}, finish_reason="error", error={"code": 402, "message": "No credit"}),
    ],
)
def test_a_402_inside_a_200_stops_the_run(mock, play, answer):
    mock.answer = answer
    with pytest.raises(Refused, match="no credit left"):
        play()
    assert len(mock.requests) == 1


def test_the_message_of_the_provider_behind_openrouter_is_shown(mock, play):
    metadata = {"raw": "Bad temperature", "provider_name": "Acme"}
    mock.answer = failure(400, "Provider returned error", metadata=metadata)
    assert play().errored.endswith("Provider returned error (Acme: Bad temperature).")


@pytest.mark.parametrize(
    "overflow",
    [
        failure(400, "Too long.", code="context_length_exceeded"),
        failure(400, "This model's maximum context length is 4096 tokens."),
        failure(400, "request (5000 tokens) exceeds the available context size (4096 tokens)"),
        failure(200, "Provider error", code=400, metadata={"raw": "prompt is too long: 9 > 8"}),
        Answer([{"error": {"message": "The input token count (9) exceeds the maximum"}}], 400),
        Answer("Request Entity Too Large", 413),
    ],
)
def test_after_an_overflow_old_steps_are_dropped_and_no_step_is_lost(mock, play, overflow):
    mock.script = [*[said(INSPECT)] * 4, overflow]
    record = play(retries=0)
    assert (record.errored, [step.left_out for step in record.steps]) == (None, [0, 0, 0, 0, 2])
    assert "Your first 2 steps are left out" in mock.requests[-1].opening
    assert len(mock.requests[-1].messages) == 6


def test_filling_the_context_does_not_excuse_a_model_but_a_task_too_long_does(mock, play):
    overflow = failure(400, code="context_length_exceeded")
    mock.script = [said("word " * 4000, reasoning_content="hm " * 4000)]
    mock.answer = lambda asked: overflow if len(str(asked.messages[2])) > 2000 else giving_up(asked)
    assert play().errored is None

    mock.answer = overflow
    assert "answered 400" in play().errored
    mock.script = [said(INSPECT)]
    assert "answered 400" in play().errored


def test_strict_is_sent_where_the_schema_has_no_open_object(mock, play):
    play(TABLE, replies="schema")
    play(DATABASE, replies="schema")
    table, database = (asked.body["response_format"]["json_schema"] for asked in mock.requests)
    assert "strict" not in table
    assert (database["strict"], database["schema"]["additionalProperties"]) == (True, False)
    assert database["schema"]["required"] == list(database["schema"]["properties"])
    assert "default" not in database["schema"]["properties"]["submit"]
