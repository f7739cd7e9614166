"""Real `harbor run` trials. `make test-harbor` names this file, and `make test` leaves it out."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

import pytest

import scrubgym
from scrubgym.core.task_folder import output_file
from scrubgym.corpus.corpus import Corpus
from scrubgym.generation.family import family_of
from scrubgym.sandbox.code import bubblewrap as sandbox
from tests.agents.endpoint import said, serving
from tests.manual import ROOT
from tests.trainers.solutions import SMALL, code_for

HARBOR = ROOT / ".venv-harbor" / "bin" / "harbor"
PROGRAM = """\
  - {name: _программа, env: warehouse, businesses: all, level: 1, goal: write_cleaner, count: 1}
"""


def images():
    """The agent has what the code sandbox has. The verifier has our libraries, without scrubgym."""
    hidden = [part for path in sandbox._hidden([]) for part in ("--tmpfs", str(path))]
    settings = {"PATH": f"{sandbox.PROGRAMS}:/usr/bin:/bin", "HOME": "/tmp", "LANG": "C.UTF-8"}
    base = [*sandbox._runtime(), *hidden]
    base += [part for setting in settings.items() for part in ("--setenv", *setting)]
    libraries = sysconfig.get_path("purelib")
    return {
        "environment": [*base, "--setenv", "PYTHONPATH", sandbox.PACKAGES],
        "tests": [
            *(*base, "--ro-bind", libraries, "/libraries", "--setenv", "PYTHONPATH", "/libraries"),
            # A program that is graded starts a sandbox of its own, which needs a whole /proc.
            *("--bind", "/proc", "/whole-proc"),
        ],
    }


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, bubblewrap):
    """A task of each family, and one whose output is a program."""
    (recipe := tmp_path_factory.mktemp("corpus") / "recipe.yaml").write_text(SMALL + PROGRAM)
    scrubgym.build(recipe, recipe.with_name("corpus"), seed=1, workers=1)
    return recipe.with_name("corpus")


@pytest.fixture(scope="module")
def tasks(corpus):
    return {bundle.task.id: bundle.task for bundle in Corpus.open(corpus)}


@pytest.fixture(scope="module")
def exported(corpus, tmp_path_factory):
    return scrubgym.export(corpus, to="harbor", out=tmp_path_factory.mktemp("harbor") / "out")


@pytest.fixture
def trials(exported, tmp_path, bubblewrap):
    """Runs an agent on every task, and returns each trial's reward and folder by the task's id."""

    def run(*options):
        (described := tmp_path / "images.json").write_text(json.dumps(images()))
        command = [
            *(HARBOR, "run", "--path", exported / "train", "--env", "harbor_bubblewrap:Bubblewrap"),
            *("--jobs-dir", tmp_path, "--job-name", "job", "--n-concurrent", "2", *options),
        ]
        variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path),
            "IMAGES": str(described),
            "PYTHONPATH": str(Path(__file__).parent),
            "OPENAI_API_KEY": "none",
            # Or Harbor reports the run to its makers, and LiteLLM downloads a list of prices.
            "HARBOR_TELEMETRY": "0",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        found = {}
        for file in tmp_path.glob("job/*/result.json"):
            trial = json.loads(file.read_bytes())
            assert trial["exception_info"] is None
            reward = trial["verifier_result"]["rewards"]["reward"]
            found[Path(trial["task_id"]["path"]).name] = reward, file.parent
        return found

    return run


def rewards(found):
    return {id_: reward for id_, (reward, _) in found.items()}


def terminus(mock):
    """The options for Harbor's own agent, which types a model's commands into a terminal."""
    return (
        *("--agent", "terminus-2", "--model", "openai/m", "--ak", f"api_base={mock.url}"),
        *("--ak", "record_terminal_session=false", "--ak", "max_turns=60"),
    )


def typed(keys, *, done=False):
    commands = [{"keystrokes": keys, "duration": 1}] if keys else []
    return said(
        json.dumps({"analysis": "", "plan": "", "commands": commands, "task_complete": done})
    )


def typing(tasks, script_for):
    """A model that runs a task's script, waits for it to end, and says that it is done."""

    def answer(asked):
        texts = [json.dumps(message["content"]) for message in asked.messages]
        opening = asked.messages[0]["content"]
        if len(texts) == 1:
            task = next(task for task in tasks.values() if task.brief.strip() in opening)
            return typed(f"cat > /tmp/run.py <<'END'\n{folded(script_for(task))}\nEND\n" + RUN)
        return typed("", done=True) if any("ended-0" in text for text in texts) else typed("\n")

    return answer


RUN = "python - < /tmp/run.py; echo ended-$?\n"


def folded(code):
    """The same code in short lines, since a terminal drops the end of a long one."""
    digits = code.encode().hex()
    lines = "\n".join(digits[start : start + 1000] for start in range(0, len(digits), 1000))
    return code if len(code) < 1000 else f'exec(bytes.fromhex("""\n{lines}\n"""))'


def test_the_oracle_scores_1(trials, tasks):
    assert rewards(trials("--agent", "oracle")) == dict.fromkeys(tasks, 1)


def test_an_idle_agent_scores_0(trials, tasks):
    assert rewards(trials("--agent", "nop")) == dict.fromkeys(tasks, 0)


def solving(task):
    """For a task that asks for a program, the model types out the reference solver's."""
    if output_file(task) != "output.py":
        return code_for(task)
    program = family_of(task.env).agent("reference").solve(task)
    return f"open('output.py', 'wb').write({program!r})"


def test_a_model_solves_a_task_of_each_family_by_code(trials, tasks):
    with serving() as mock:
        mock.answer = typing(tasks, solving)
        assert rewards(trials(*terminus(mock))) == dict.fromkeys(tasks, 1)


def test_an_agent_finds_no_answer_and_part_of_the_work_earns_what_grade_gives(
    trials, tasks, corpus
):
    task = next(task for task in tasks.values() if task.env == "tabular")
    script = f"""
import importlib.util, os
assert not any(map(os.path.exists, ["/tests", "/solution", {str(corpus)!r}]))
assert importlib.util.find_spec("scrubgym") is None
{code_for(task)}
given = pd.read_csv("input.csv", dtype=str, keep_default_na=False)
pd.concat([table[:10], given[10:]]).to_csv("output.csv", index=False)
"""
    with serving() as mock:
        mock.answer = typing(tasks, lambda _: script)
        reward, trial = trials(*terminus(mock), "--include-task-name", f"*{task.id}")[task.id]
    result = scrubgym.score(corpus, task.id, next(trial.rglob(output_file(task))))
    assert 0 < reward == result.score < 1
    assert json.loads((trial / "verifier" / "result.json").read_bytes()) == json.loads(
        result.model_dump_json()
    )
