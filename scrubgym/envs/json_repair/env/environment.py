"""The JSON environment, in which each step submits one document and moves to the next task."""

from typing import Any

from pydantic_core import from_json

from scrubgym.core.bundle import Bundle, Private, Task
from scrubgym.core.environment import Environment, StepOutcome
from scrubgym.core.replays import kept_for_replays
from scrubgym.core.rubric import JsonRubric
from scrubgym.documents.schemas import CheckedDocument, checked, schema_of
from scrubgym.documents.values import canonical
from scrubgym.envs.json_repair.env.actions import JsonAction
from scrubgym.envs.json_repair.env.observation import JsonObservation
from scrubgym.envs.json_repair.grade.alignment import DocumentKey
from scrubgym.envs.json_repair.grade.suite import rubric_of
from scrubgym.envs.json_repair.task import INPUT, SCHEMA, JsonTask
from scrubgym.errors import UnreadableError
from scrubgym.expectations.score import tally


class JsonEnv(Environment[JsonAction, JsonObservation]):
    action_type = JsonAction
    plays_every_task = True

    def output(self) -> bytes:
        """Return the last submitted document, or the input if there is none yet."""
        _ = self._episode
        return self._output

    def _begin(self, bundle: Bundle) -> None:
        self._output = bundle.task.files[INPUT]
        self._feedback = "Repair the document."
        self._rubric: JsonRubric | None = None
        self._scores: list[float] = []
        self._show(bundle)

    def _show(self, bundle: Bundle) -> None:
        """Move to a task. Its `Schema` is not kept, since that could not be pickled."""
        self._episode.bundle, task = bundle, JsonTask.opened(bundle.task)
        schema = from_json(task.schema.text)
        self._shown: dict[str, Any] = {
            "broken_json": task.text,
            "target_schema": schema,
            "hint": task.hint,
        }

    def _act(self, action: JsonAction, *, last: bool) -> StepOutcome:
        episode, reward = self._episode, 0.0
        # An unpaired surrogate must reach the parser, which refuses it with a reason.
        self._output = action.repaired_json.encode(errors="surrogatepass")
        output = None
        try:
            output = checked(schema_of(episode.bundle.task.files[SCHEMA]), self._output)
            self._feedback = _feedback(output)
        except UnreadableError as error:
            self._feedback = f"The output cannot be read: {error}."
        if private := episode.bundle.private:
            score, self._rubric = _graded(_key(episode.bundle.task, private), output)
            self._scores.append(score)
            reward = self._rubric.total * (1 if self._reward == "rubric" else score)
        if last or not episode.upcoming:
            return StepOutcome(reward, submitted=True)
        self._show(episode.upcoming.pop(0))
        return StepOutcome(reward, submitted=False)

    def _refuse(self, reason: str) -> None:
        self._feedback, self._rubric = reason, None

    def _score(self) -> float | None:
        """Return the mean score of the episode's tasks. One that was never reached scores 0."""
        episode = self._episode
        return sum(self._scores) / episode.task_count if episode.bundle.private else None

    def _observe(self, shared: dict[str, Any]) -> JsonObservation:
        episode = self._episode
        return JsonObservation(
            **shared,
            **self._shown,
            session_id=episode.id,
            step_number=episode.task_count - len(episode.upcoming),
            total_tasks=episode.task_count,
            feedback=self._feedback,
            rubric=None if self._withholding else self._rubric,
        )


@kept_for_replays
def _key(_: Task, private: Private) -> DocumentKey:
    return DocumentKey(private)


def _graded(key: DocumentKey, output: CheckedDocument | None) -> tuple[float, JsonRubric]:
    """Return the score and the rubric. The answer itself need not be aligned leaf by leaf."""
    if output is None:
        return 0.0, rubric_of(None)
    if not output.violations and canonical(output.document) == key.answer:
        return 1.0, JsonRubric(valid_json=True, schema_valid=True, exact_match=True)
    alignment = key.aligned(output)
    return tally(alignment).score, rubric_of(alignment)


def _feedback(output: CheckedDocument) -> str:
    """Describe the output's first problem, using only the public half."""
    if output.violations:
        return f"The output parses, but the schema rejects {output.violations[0]}."
    return "The output parses, and satisfies the schema."
