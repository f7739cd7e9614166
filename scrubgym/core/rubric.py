"""The rubric for a JSON output: it parses, it fits the schema, and it matches the answer."""

from pydantic import BaseModel, ConfigDict, Field, computed_field

MAX_PATHS = 20


class JsonRubric(BaseModel):
    """The defaults are the marks of an output that does not parse."""

    model_config = ConfigDict(frozen=True)

    valid_json: bool = Field(False, description="Worth 0.40.")
    schema_valid: bool = Field(False, description="Worth 0.40.")
    exact_match: bool = Field(False, description="Worth 0.20.")
    schema_errors: tuple[str, ...] = Field((), description="The first few, each with its path.")
    wrong_paths: tuple[str, ...] = Field((), description="The first few that miss the answer.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def total(self) -> float:
        return (40 * self.valid_json + 40 * self.schema_valid + 20 * self.exact_match) / 100
