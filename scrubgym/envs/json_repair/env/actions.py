"""The one action of the JSON environment."""

from typing import ClassVar

from pydantic import Field

from scrubgym.core.actions import Action


class JsonAction(Action):
    advice = "`repaired_json` is the whole document as one string, so its quotes are escaped."
    example: ClassVar = {"repaired_json": '{"a": 1}'}
    forfeit: ClassVar = {"repaired_json": ""}
    tool_summary = "Hand in the repaired document."

    repaired_json: str = Field(description="The whole document, as strict JSON.")
    explanation: str | None = Field(None, description="Never graded.")

    def after_forfeit(self, reason: str, text: str, steps_left: int) -> str:
        """The observation is kept, because it holds the next document."""
        return f"{reason}\n\n{text}"
