"""The classes, driven as TRL drives them. with_torch.py has TRL itself do it."""

import inspect
from collections import Counter

import pytest
from datasets import concatenate_datasets

import scrubgym
from scrubgym import ScrubgymError
from scrubgym.agents.prompting import TOOL, action_schema
from scrubgym.core.families import family_names
from scrubgym.corpus.corpus import Corpus
from scrubgym.generation.family import family_of
from scrubgym.trainers.trl import ENVIRONMENTS, follow, log_progress, resets
from tests.manual import ROOT
from tests.trainers.solutions import bundle_of, code_for, solution

SPACES = {"task": "task_1_basic_cleaning", "count": 1, "rows": 30, "kinds": ["whitespace"]}


def played(row, actions=()):
    tools = ENVIRONMENTS[row["environment"]]()
    tools.reset(**row)
    for action in actions:
        tools.act(**action)
    return tools


def metrics(environments):
    logged = {}
    paid = log_progress(environments=environments, log_metric=logged.__setitem__, prompts=[])
    assert paid == [0] * len(environments)
    return logged


@pytest.mark.parametrize("env", family_names())
def test_the_one_tool_takes_every_field_of_the_action(env):
    methods = dict(inspect.getmembers(ENVIRONMENTS[env], inspect.isfunction))
    assert {name for name in methods if name[0] != "_"} == {TOOL, "reset", "get_reward"}
    fields = action_schema(family_of(env).environment.action_type)["properties"]
    assert set(inspect.signature(methods[TOOL]).parameters) == {"self", *fields}


def test_a_reused_instance_pays_what_the_environment_does_and_shows_only_its_text(starter):
    pool = {env: tools() for env, tools in ENVIRONMENTS.items()}
    for row in resets(corpus=starter, split="test"):
        tools, env = pool[row["environment"]], scrubgym.make(row["environment"], corpus=starter)
        assert tools.reset(**row, mine=1) == env.reset(task_id=row["task_id"]).text()
        assert tools.get_reward() == 0
        for action in solution(row):
            assert tools.act(**action) == env.step(action).text()
        assert tools.act(**action) == "The episode is over."
        assert tools.get_reward() == pytest.approx(sum(env.state.rewards))
        assert tools.get_reward() > 0.9


@pytest.mark.parametrize("env", family_names())
def test_code_solves_a_task_of_each_family(env, small, bubblewrap):
    row = resets(env, recipe=small, count=1, actions="code", reward="signed")[0]
    tools = ENVIRONMENTS[row["environment"]]()
    assert "Write `output." in tools.reset(**row)
    assert '{"command": "ls -l"}' in row["prompt"][0]["content"]
    assert "TASK.md" in tools.act(command="ls")
    assert tools.get_reward() == -1
    tools.act(code=code_for(bundle_of(row).task), submit=True)
    assert tools.get_reward() == metrics([tools])["scrubgym/score"] == 1


def test_a_sandbox_that_cannot_start_is_named_before_training_starts(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("SCRUBGYM_SANDBOX", raising=False)
    with pytest.raises(ScrubgymError, match="apt install bubblewrap"):
        resets(count=1, actions="code")


def test_step_rewards_rank_two_wrecks_that_the_score_ties():
    def pay(dropped, reward):
        drop = {"action_type": "correct_values", "params": {"drop_rows": dropped}}
        return played(resets(**SPACES, reward=reward)[0], [drop]).get_reward()

    assert pay([1, 2, 3, 4], "steps") < pay([1, 2], "steps") < 0
    assert -1 < pay([1, 2, 3, 4], "signed") < pay([1, 2], "signed") < 0
    assert pay([1, 2, 3, 4], "score") == pay([1, 2], "score") == 0


@pytest.mark.parametrize("name", ["task_1_basic_cleaning", "easy_data_cleaning"])
def test_work_that_was_never_submitted_is_paid(name):
    row = resets(name, count=1)[0]
    assert played(row, solution(row)[:-1]).get_reward() == pytest.approx(1)


def test_a_malformed_call_wastes_a_step():
    tools = played(resets(**SPACES, max_steps=2)[0])
    assert tools.act(action_type="scrub").endswith("1 steps left.")
    assert "confidence" in tools.act(action_type="submit", confidence=7)
    assert tools.act(action_type="undo") == "The episode is over."


def test_the_log_has_faults_fixed_and_groups_without_variance():
    spaces, broken = resets(**SPACES)[0], resets("easy_syntax_fix", count=1)[0]
    unreadable = [{"repaired_json": "{"}]
    group = [played(spaces, solution(spaces)), played(spaces)]
    logged = metrics([*group, played(broken, unreadable), played(broken), object()])
    assert logged == {
        "scrubgym/score": 0.25,
        "scrubgym/steps": (len(solution(spaces)) + 1) / 4,
        "scrubgym/no_variance": 0.5,
        "scrubgym/fixed/whitespace": 0.5,
        **{f"scrubgym/fixed/{kind}": 0 for kind in bundle_of(broken).private.ledger.kinds},
    }
    assert metrics([object()]) == {}


def test_names_take_turns_and_a_longer_list_starts_with_the_shorter():
    rows = resets(count=18).to_list()
    assert set(Counter(row["task_name"] for row in rows).values()) == {2}
    assert rows[:5] == resets(count=5).to_list()
    assert {row["environment"] for row in resets("sqlite", count=9)} == {"sqlite"}
    assert not set(resets(seed=1)["seed"]) & set(resets(seed=0)["seed"])


def test_a_row_is_the_task_that_make_gives_and_splits_differ():
    train, test = (resets(**SPACES, split=split)[0] for split in (None, "test"))
    env = scrubgym.make("task_1_basic_cleaning", split="train")
    assert env.reset(train["seed"], rows=30, kinds=["whitespace"]).task_id == (
        bundle_of(train).task.id
    )
    assert bundle_of(train).task.files != bundle_of(test).task.files


def test_a_corpus_gives_its_train_split_and_no_other(starter):
    ids = [bundle.task.id for bundle in Corpus.open(starter) if bundle.task.split == "train"]
    assert sorted(resets(corpus=starter)["task_id"]) == sorted(ids)
    assert len(concatenate_datasets([resets(corpus=starter), resets(**SPACES)])) == len(ids) + 1


def test_a_row_still_holds_in_another_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(ROOT / "examples")
    row = resets(recipe="shop.yaml", count=1)[0]
    monkeypatch.chdir(tmp_path)
    assert played(row, solution(row)).get_reward() > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "easy_syntax"}, "Did you mean 'easy_syntax_fix'"),
        ({"split": "tset"}, "Did you mean 'test'"),
        ({"reward": "scor"}, "Did you mean 'score'"),
        ({"actions": "cod"}, "Did you mean 'code'"),
        ({"count": 0}, "from 1"),
        ({"row": 5}, "Did you mean 'rows'"),
        ({"rate": 3}, "rate"),
        ({"task": "json", "rows": 50}, "20 rows at most"),
        ({"task": "json", "recipe": "tabular"}, "no json task"),
        ({"recipe": "json", "corpus": "."}, "not both"),
    ],
)
def test_a_mistake_is_named_before_training_starts(options, message):
    with pytest.raises(ScrubgymError, match=message):
        resets(**options)


def test_a_corpus_without_answers_is_refused(starter, tmp_path):
    with pytest.raises(ScrubgymError, match="no private/"):
        resets(corpus=scrubgym.export(starter, to="public", out=tmp_path / "public"))


def test_a_row_of_another_family_or_of_no_task_is_refused():
    with pytest.raises(ScrubgymError, match="not a json task"):
        ENVIRONMENTS["json"]().reset(**resets(**SPACES)[0])
    with pytest.raises(ScrubgymError, match="names no task"):
        ENVIRONMENTS["json"]().reset()


def test_adaptive_rows_follow_a_curriculum_between_batches_and_other_rows_stay():
    environments, move_levels = follow(scrubgym.Curriculum(window=2))
    fixed = resets("easy_syntax_fix", count=1, level=2)[0]
    played, logged = [], {}
    for row in resets("easy_syntax_fix", count=4, level=2, adaptive=True):
        batch = [environments["json"]() for _ in range(3)]
        openings = [t.reset(**r) for t, r in zip(batch, (row, row, fixed), strict=True)]
        level = batch[0]._rollout.ref.level
        assert (
            openings[0]
            == openings[1]
            == ENVIRONMENTS["json"]().reset(**row | {"adaptive": False, "level": level})
        )
        assert batch[2]._rollout.ref.level == 2
        for tools in batch[:2] if level <= 3 else ():
            tools.act(**solution(row | {"level": level})[0])
        assert move_levels(environments=batch, log_metric=logged.__setitem__) == [0, 0, 0]
        played.append(level)
    assert played == [2, 3, 4, 3]
    assert logged == {"scrubgym/level/easy_syntax_fix": 4}


def test_rows_that_cannot_follow_a_curriculum_are_refused(starter):
    with pytest.raises(ScrubgymError, match="environments of `follow`"):
        played(resets("easy_syntax_fix", count=1, adaptive=True)[0])
    with pytest.raises(ScrubgymError, match="needs a `recipe`"):
        resets(corpus=starter, adaptive=True)
    with pytest.raises(ScrubgymError, match="has no levels"):
        resets(**SPACES, adaptive=True)
