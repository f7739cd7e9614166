"""What an agent can do to a database."""

from typing import ClassVar

from pydantic import Field

from scrubgym.core.actions import Action


class SqlAction(Action):
    """One step in the SQLite environment."""

    advice = "Submit when the work is done."
    example: ClassVar = {"query": "SELECT name FROM sqlite_schema"}
    forfeit: ClassVar = {}
    submission: ClassVar = {"submit": True}
    tool_summary = "Take one action on the database."
    tool_arguments: ClassVar = {
        "query": "One or more SQL statements.",
        "submit": "Ends the episode, after any query has run.",
        "reasoning": "Never graded.",
    }

    query: str | None = Field(None, description="One or more SQL statements.")
    submit: bool = Field(False, description="Ends the episode, after any query has run.")
    reasoning: str | None = None
