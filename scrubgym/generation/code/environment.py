"""The code environment. The answer is not looked at until a score is asked for."""

from typing import TYPE_CHECKING, Any, ClassVar

from scrubgym.core.bundle import Bundle, Task
from scrubgym.core.environment import Environment, StepOutcome
from scrubgym.core.task_folder import INSTRUCTIONS, max_output_bytes, output_file, working_files
from scrubgym.errors import UnreadableError
from scrubgym.generation.code.actions import CodeAction, CodeObservation
from scrubgym.sandbox.code import Execution, Sandbox, Workspace

if TYPE_CHECKING:
    from scrubgym.generation.family import Family

_HOW_TO_ACT = """\
## Actions

An action is {{"code": PYTHON}}, {{"command": SHELL}} or {{"submit": true}}, and you have {steps}. \
Each runs in the task's folder, in a new process: files last from step to step, but variables do \
not. You see only what you print. When you submit, or the steps run out, `{output}` is graded.

Python has pandas, NumPy, SciPy, rapidfuzz, jsonschema and sqlite3, and nothing can be installed. \
The limits of one step are {limits}."""


class CodeEnv(Environment[CodeAction, CodeObservation]):
    """Use `Family.environment_for` to get a subclass that has its family and its sandbox."""

    action_type = CodeAction
    pays_at_end = True
    blocks = True
    family: ClassVar["Family"]
    sandbox: ClassVar[Sandbox]

    _workspace: Workspace | None = None
    """None once the episode is over."""

    @classmethod
    def step_budget(cls, task: Task) -> int:
        return max(task.max_steps, cls.family.min_code_steps)

    def output(self) -> bytes:
        """Return the output file as it stands. It is empty if there is none that can be read."""
        _ = self._episode
        if self._workspace:
            self._collect(self._workspace)
        return self._output

    def close(self) -> None:
        if workspace := self._workspace:
            workspace.close()

    def _begin(self, bundle: Bundle) -> None:
        self.close()
        files = working_files(bundle.task)
        self._workspace = Workspace(files, self.sandbox)
        self._task_text = files[INSTRUCTIONS].decode()
        self._ran = Execution("", None)
        self._output, self._unreadable = b"", ""
        self._scored: tuple[bytes, float] | None = None

    def _act(self, action: CodeAction, *, last: bool) -> StepOutcome:
        assert self._workspace
        code, command = (text and text.strip() and text for text in (action.code, action.command))
        if code and command:
            self._refuse("Give `code` or `command`, not both.")
        elif code:
            self._ran = self._workspace.python(code)
        elif command:
            self._ran = self._workspace.shell(command)
        elif action.submit:
            self._ran = Execution("", None)
        else:
            self._refuse("Give `code` or a `command`, or set `submit`.")
        submitted = action.submit and not (code and command)
        if not (submitted or last):
            return StepOutcome(0.0, submitted=False)

        self._collect(self._workspace)
        score = self._score()
        self._workspace.close()
        self._workspace = None
        if self._unreadable:
            name = output_file(self._episode.bundle.task)
            errors = [self._ran.error, f"`{name}` cannot be graded: {self._unreadable}."]
            self._ran = Execution(self._ran.output, " ".join(filter(None, errors)))
        return StepOutcome(score or 0.0, submitted)

    def _collect(self, workspace: Workspace) -> None:
        task = self._episode.bundle.task
        try:
            output = workspace.read(output_file(task), max_output_bytes(task))
            self._output, self._unreadable = output or b"", "" if output else "it was not written"
        except UnreadableError as error:
            self._output, self._unreadable = b"", str(error)

    def _refuse(self, reason: str) -> None:
        self._ran = Execution("", reason)

    def _score(self) -> float | None:
        bundle, output = self._episode.bundle, self.output()
        if bundle.private is None:
            return None
        if self._scored is None or self._scored[0] != output:
            self._scored = output, self.family.signed_score(bundle.task, bundle.private, output)
        return max(0.0, self._scored[1])

    def _signed_score(self, bundle: Bundle) -> float:
        """Grading may itself run code, so the output is not graded a second time."""
        assert self._scored
        return self._scored[1]

    def _observe(self, shared: dict[str, Any]) -> CodeObservation:
        episode, instructions = self._episode, None
        if not episode.rewards:
            instructions = f"{self._task_text}\n" + _HOW_TO_ACT.format(
                steps=episode.max_steps,
                output=output_file(episode.bundle.task),
                limits=self.sandbox.limits.stated,
            )
        return CodeObservation(
            **shared,
            session_id=episode.id,
            stdout=self._ran.output,
            error=self._ran.error,
            instructions=instructions,
        )
