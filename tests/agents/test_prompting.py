"""Whatever a model writes becomes an action, or costs it one step."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scrubgym
from scrubgym.agents.prompting import Move, system_prompt
from scrubgym.agents.replies import parse_reply
from scrubgym.core.agent import public_episode
from scrubgym.envs.sqlite.env.actions import SqlAction
from scrubgym.generation.family import family_of
from scrubgym.tables.inspection import Inspect
from scrubgym.tables.operations import OPERATIONS


@pytest.mark.parametrize(
    "reply",
    [
        '{"query": "a"}',
        ' \n{"query": "b"}, or rather {"query": "a"}',
        'First try:\n```json\n{"query": "b"}\n```\nFinal answer:\n```json\n{"query": "a"}\n```',
        'A draft: {"query": oops, "x": {"query": "b"}}\nNow: {"query": "a"}',
        '{"query": "a"} will give {"n": 3} and then {}',
        '<think>{"query": "SELECT </think>{"query": "a"}',
        '{"query": "SELECT </think>{"query": "a"}',
        '{"query": "a"}<think><reflection>no</reflection>{"query": "b"}</think>',
        'Sure!\n```json\n{"query": "a"}\n```\nDone.',
        'Not {"query": "b"}, but\n```\n{"query": "a"}\n```',
        'The set {1, 2} is odd, so: {"query": "a"}',
        '<think>Perhaps {"query": "b"}.</think>{"query": "a"}',
        'Perhaps {"query": "b"}.</think>\n\n```json\n{"query": "a"}```',
    ],
)
def test_an_action_is_found_among_prose_fences_and_thinking(reply):
    assert parse_reply(reply, ["query"]) == {"query": "a"}


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("<Thinking>", "</Thinking>"),
        ("<thought>", "</thought>"),
        ('<reasoning effort="high">', "</reasoning>"),
        ("<seed:think>", "</seed:think>"),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("<|channel>thought\n", "<channel|>"),
    ],
)
def test_an_action_is_never_taken_from_a_thinking_block(start, end):
    draft, final = '{"submit": true}', '{"query": "a"}'
    for reply in (start + draft + end + final, final + start + draft + end, draft + end + final):
        assert parse_reply(reply) == {"query": "a"}
    for reply in (start + draft + end, start + draft, draft + end + "I am not sure."):
        with pytest.raises(scrubgym.ScrubgymError, match="no JSON object"):
            parse_reply(reply)


@pytest.mark.parametrize("inside", ['```json\n{"a": 1}\n```', "</think>", "<think>"])
@pytest.mark.parametrize("around", ["{}", "```json\n{}\n```"])
def test_what_is_inside_a_string_is_left_alone(inside, around):
    action = {"repaired_json": inside}
    assert parse_reply(around.format(json.dumps(action))) == action


def test_a_line_break_in_a_string_is_forgiven():
    assert parse_reply('{"query": "SELECT\n1"}') == {"query": "SELECT\n1"}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "submit",
        '<think>Perhaps {"submit": true}',
        '{"action_type": "undo", "params": {"submit": true}',
        '{"action_type": undo, "params": {"submit": true}}',
        '{"submit": true} No, wait: {"query": "SELECT 1",}',
        '{"a": NaN}',
        '{"a": 1e999}',
        '{"a": "\\ud800"}',
        pytest.param('{"a": ' + "1" * 5000 + "}", id="long"),
        pytest.param('{"a": ' + "[" * 300 + "]" * 300 + "}", id="deep"),
        pytest.param('{"a": ' + "[" * 100_000, id="deeper"),
    ],
)
def test_a_reply_that_is_no_object_is_refused(reply):
    with pytest.raises(scrubgym.ScrubgymError, match="The reply"):
        parse_reply(reply)


@given(st.text('{}[]":,\\`query submit true\n', max_size=40))
def test_any_reply_comes_to_an_action(reply):
    assert isinstance(Move.of(SqlAction, reply).action, SqlAction)


def test_a_model_cannot_name_a_session():
    assert Move.of(SqlAction, '{"submit": true, "session_id": "x"}') == Move(SqlAction(submit=True))


@pytest.mark.parametrize("reply", ["I give up.", '{"sumbit": true}'])
@pytest.mark.parametrize("env_name", ["tabular", "sqlite", "json"])
def test_a_bad_reply_costs_one_step_and_earns_nothing(corpus, env_name, reply):
    env = scrubgym.make(env=env_name, corpus=corpus)
    before, output = env.reset(seed=1), env.output()
    move = Move.of(env.action_type, reply)
    after = env.step(move.action)
    assert (after.steps_left, after.reward) == (before.steps_left - 1, 0)
    assert after.score == 0 if env_name == "json" else env.output() == output
    assert move.wasted in move.feedback(after.text(), after.steps_left)


def test_the_prompts_teach_every_action_and_their_examples_work(tasks):
    for task in tasks[:3]:
        env = public_episode(family_of(task.env).environment, task)
        opening, move = env.reset().text(), Move.of(env.action_type, system_prompt(env.action_type))
        assert move.wasted is None
        assert getattr(env.step(move.action), "error", None) is None
        if task.env == "tabular":
            for name, operation in {"inspect": Inspect, **OPERATIONS}.items():
                (line,) = (line for line in opening.splitlines() if line.startswith(f"- {name}:"))
                assert [param for param in operation.model_fields if param not in line] == []
