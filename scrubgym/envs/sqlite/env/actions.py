"""What an agent can do to a database."""

from pydantic import BaseModel, ConfigDict, Field


class SqlAction(BaseModel):
    """One step in the SQLite environment."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    query: str | None = Field(None, description="One or more SQL statements.")
    submit: bool = Field(False, description="Ends the episode, after any query has run.")
    reasoning: str | None = None
    session_id: str | None = None
