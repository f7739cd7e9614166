"""The one action of the JSON environment."""

from pydantic import BaseModel, ConfigDict, Field


class JsonAction(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    repaired_json: str = Field(description="The whole document, as strict JSON.")
    explanation: str | None = Field(None, description="Never graded.")
    session_id: str | None = None
