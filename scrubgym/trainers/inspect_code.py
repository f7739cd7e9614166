"""Inspect AI tasks whose files are in Inspect's own sandbox, so that any solver can play them."""

from dataclasses import asdict
from pathlib import Path

from anyio import to_thread
from inspect_ai import Task
from inspect_ai.agent import react
from inspect_ai.dataset import Dataset, Sample
from inspect_ai.scorer import Score, Scorer, Target, grouped, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import bash, python
from inspect_ai.util import OutputLimitExceededError, sandbox
from platformdirs import user_cache_path

from scrubgym.core.bundle import Bundle
from scrubgym.core.results import Result
from scrubgym.core.task_folder import INSTRUCTIONS, output_file, working_files
from scrubgym.corpus.folders import write_whole
from scrubgym.corpus.manifest import checksum
from scrubgym.pipeline.scoring import score_bundle
from scrubgym.sandbox.code import Limits
from scrubgym.trainers.images import agent_dockerfile
from scrubgym.trainers.task_refs import TaskRef, bundle_for

_INPUT = f"Do the task that `{INSTRUCTIONS}`, in the working folder, describes."
_MESSAGE_LIMIT = 100


def sample_of(ref: TaskRef) -> Sample:
    """Return a sample that only names its task, so that `--limit` saves drawing the others."""
    return Sample(_INPUT, id=ref.id, metadata=asdict(ref))


def code_task(dataset: Dataset) -> Task:
    """Return a task whose solver, sandbox and message limit are all defaults to be replaced."""
    seconds = int(Limits().seconds)
    return Task(
        dataset,
        setup=_unpack(),
        solver=react(tools=[python(timeout=seconds), bash(timeout=seconds)]),
        scorer=_score_output(),
        sandbox=("docker", str(_dockerfile())),
        message_limit=_MESSAGE_LIMIT,
        version=1,
    )


def _dockerfile() -> Path:
    """Inspect takes a Dockerfile only by its path, and builds with the folder that holds it."""
    text = agent_dockerfile().encode()
    path = user_cache_path("scrubgym") / "images" / checksum(text)[:16] / "Dockerfile"
    write_whole(path, text)
    return path


def _bundle_of(state: TaskState) -> Bundle:
    return bundle_for(TaskRef.read(state.metadata))


@solver(name="unpack")
def _unpack() -> Solver:
    """Write the task's folder into the sandbox, and add its instructions to the prompt."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        files = working_files(_bundle_of(state).task)
        for name, data in files.items():
            await sandbox().write_file(name, data)
        state.user_prompt.text += f" It says:\n\n{files[INSTRUCTIONS].decode()}"
        return state

    return solve


@scorer(name="output", metrics=[mean(), stderr(), grouped(mean(), "task_name", all=False)])
def _score_output() -> Scorer:
    """Score the output file as `scrubgym grade` would. The answer never enters the sandbox."""

    async def score(state: TaskState, target: Target) -> Score:
        bundle = _bundle_of(state)
        name, output, reason = output_file(bundle.task), None, None
        # Reading a pipe would never end, and a link could lead anywhere.
        if (await sandbox().exec(["test", "-f", name, "-a", "!", "-L", name])).success:
            try:
                output = await sandbox().read_file(name, text=False)
            except (OutputLimitExceededError, PermissionError) as error:
                reason = f"{name}: {type(error).__name__}"
        else:
            reason = f"there is no regular file {name}"
        result: Result = await to_thread.run_sync(score_bundle, bundle, output)
        fixed = ", ".join(f"{kind} {n.fixed}/{n.of}" for kind, n in result.by_kind.items())
        reason = reason or result.reason
        return Score(
            value=result.score or 0.0,
            explanation=f"Not graded: {reason}." if reason else f"Fixed: {fixed}.",
            metadata=result.model_dump(mode="json", include={"status", "passed", "by_kind"}),
        )

    return score
