"""What an agent that writes code can do, and what it sees."""

from typing import ClassVar

from pydantic import Field

from scrubgym.core.actions import Action
from scrubgym.core.environment import Observation


class CodeAction(Action):
    """One step in the task's folder: Python, a shell command, or the end of the episode."""

    advice = 'When the output file is written, finish with {"submit": true}.'
    example: ClassVar = {"command": "ls -l"}
    forfeit: ClassVar = {}
    tool_summary = "Run Python or a shell command in the task's folder, or submit the output."
    fences: ClassVar = {
        **dict.fromkeys(("python", "python3", "py", ""), "code"),
        **dict.fromkeys(("bash", "sh", "shell"), "command"),
    }

    code: str | None = Field(None, description="Python to run. Print what you want to see.")
    command: str | None = Field(None, description="A Bash command to run instead.")
    submit: bool = Field(False, description="Ends the episode, after any code has run.")


class CodeObservation(Observation):
    session_id: str
    stdout: str = Field(description="What the step printed, with its standard error.")
    error: str | None = Field(description="Why the step failed, or which limit it passed.")
    instructions: str | None = Field(
        description="TASK.md, the actions and the limits. Only the first observation has them."
    )

    def _text(self) -> str:
        if self.instructions:
            return self.instructions
        left = f"{self.steps_left} step{'s' * (self.steps_left != 1)} left."
        silence = "" if self.error or self.done else "(nothing was printed)"
        parts = [
            self.stdout.rstrip() or silence,
            self.error and f"Error: {self.error}",
            "The episode is over." if self.done else left,
        ]
        return "\n\n".join(filter(None, parts))
