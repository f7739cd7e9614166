import json
from statistics import fmean

import pytest
from jsonschema import Draft202012Validator

from tests.envs.json_repair.tasks import (
    EASY,
    FLAG,
    HARD,
    JSON,
    NAMES,
    TEXT,
    WHOLE,
    certified,
    closed,
    counted,
    exact,
    fixed_task,
    list_of,
)

TARGET = closed(
    name=TEXT,
    count=WHOLE,
    active=FLAG,
    address=closed(street=TEXT, city=TEXT, code=TEXT),
    tags=list_of(TEXT),
    role={"default": "user"},
)
ADDRESS = {"street": "Quay 1", "city": "Oslo", "code": "N1"}
ANSWER = {
    "name": "Bo",
    "count": 3,
    "active": True,
    "address": ADDRESS,
    "tags": ["new"],
    "role": "user",
}
# Six faults of content, and two of syntax that are one unit together.
GIVEN = {"name": "Bo", "count": "3", "active": "true", "adress": ADDRESS, "tags": "new", "mood": 1}
BROKEN = json.dumps(GIVEN).replace('"name"', "name").replace('"N1"', '"N1",')


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    return fixed_task(tmp_path_factory.mktemp("task"), BROKEN, ANSWER, TARGET)


def without(document, key):
    return {name: value for name, value in document.items() if name != key}


@pytest.mark.parametrize(
    ("output", "wrong"),
    [
        pytest.param(ANSWER, 0, id="the answer"),
        pytest.param(dict(reversed(ANSWER.items())) | {"count": 3.0}, 0, id="any order, 3.0 for 3"),
        pytest.param(GIVEN, 6, id="all broken syntax is one unit"),
        pytest.param(ANSWER | {"count": "3"}, 1, id="a string is not a number"),
        pytest.param(ANSWER | {"active": 1}, 1, id="one is not true"),
        pytest.param(ANSWER | {"name": " Bo"}, 1, id="a spoilt leaf"),
        pytest.param(ANSWER | {"more": [1, 2]}, 2, id="each surplus leaf"),
        pytest.param(ANSWER | {"mood": 2}, 1, id="a forbidden key that stays"),
        pytest.param(without(ANSWER, "role"), 1, id="a default that is still missing"),
        pytest.param(without(ANSWER, "name"), 1, id="a right leaf deleted"),
        pytest.param(without(ANSWER, "count"), 2, id="a wrong leaf deleted counts twice"),
        pytest.param(ANSWER | {"count": None}, 2, id="or blanked"),
        pytest.param(ANSWER | {"count": 0}, 2, id="or made to look right"),
        pytest.param(without(ANSWER, "address") | {"adress": ADDRESS}, 1, id="a rename is one"),
        pytest.param(
            without(ANSWER, "address") | {"adress": ADDRESS | {"city": "Rome"}},
            2,
            id="its leaves count at either path",
        ),
        pytest.param(ANSWER | {"adress": ADDRESS}, 3, id="a copy is surplus"),
        pytest.param(without(ANSWER, "address"), 4, id="deleting it loses its leaves too"),
        pytest.param(ANSWER | {"tags": "new"}, 1, id="a scalar for a list is one"),
        pytest.param(ANSWER | {"tags": ["new", "x"]}, 1, id="a longer list"),
        pytest.param(ANSWER | {"tags": {"0": "new"}}, 3, id="an object is not a list"),
    ],
)
def test_wrong_units_are_counted(task, output, wrong):
    tally = counted(task, output)
    assert (tally.wrong_before, tally.wrong_after) == (7, wrong)
    assert tally.score == pytest.approx(1 - wrong / 7)


def test_faults_under_a_wrapper_count_whether_or_not_it_comes_off(tmp_path):
    task = fixed_task(tmp_path, {"result": GIVEN}, ANSWER, TARGET)
    assert counted(task, {"result": GIVEN}).wrong_after == counted(task, GIVEN).wrong_before == 7
    assert counted(task, GIVEN).wrong_after == 6
    assert counted(task, {"result": ANSWER}).wrong_after == 1
    assert counted(task, {"result": without(ANSWER, "role"), "role": "user"}).wrong_after == 1


def test_the_rubric_gives_the_failing_paths(task):
    def rubric(output):
        return JSON.rubric(JSON.align(task.task, task.private, json.dumps(output).encode()))

    mistyped, altered = rubric(ANSWER | {"tags": [5]}), rubric(ANSWER | {"name": "Al"})
    assert (JSON.rubric(None).total, mistyped.total, altered.total) == (0, 0.4, 0.8)
    assert rubric(ANSWER).total == 1
    assert mistyped.schema_errors == ("$.tags[0]: 5 is not of type 'string'",)
    assert (mistyped.wrong_paths, altered.wrong_paths) == (("$.tags[0]",), ("$.name",))


def mean_score(agent, name):
    bundles = [certified("json", index, name).bundle for index in range(25)]
    tallies = [JSON.attempt(agent, bundle.task, bundle.private) for bundle in bundles]
    return fmean(tally.score if tally else 0 for tally in tallies)


@pytest.mark.parametrize("name", NAMES)
def test_the_reference_scores_one_and_no_lazy_policy_pays(name):
    assert mean_score(JSON.agent("reference"), name) == 1
    lazy = {agent.name: mean_score(agent, name) for agent in JSON.agents if agent.role == "lazy"}
    assert len(lazy) == 6
    assert max(lazy.values()) <= 0.05, lazy


def test_the_json_repair_package_does_well_on_easy_and_badly_on_hard():
    assert mean_score(JSON.agent("heuristic"), EASY) >= 0.7
    assert mean_score(JSON.agent("heuristic"), HARD) <= 0.3


@pytest.mark.parametrize("name", NAMES)
def test_the_smallest_document_really_satisfies_the_schema(name):
    for index in range(25):
        task = certified("json", index, name).bundle.task
        smallest = exact(JSON.agent("smallest_valid").solve(task))
        assert Draft202012Validator(exact(task.files["schema.json"])).is_valid(smallest)


def test_deleting_what_is_rejected_removes_the_faulty_members_alone(tmp_path):
    task = fixed_task(tmp_path, GIVEN, ANSWER, TARGET).task
    assert json.loads(JSON.agent("delete_rejected").solve(task)) == {"name": "Bo"}
