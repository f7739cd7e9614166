"""An entry of a table's `rules`."""

from functools import cached_property
from typing import Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from scrubgym.errors import explain, suggest
from scrubgym.recipes.spec import Spec, SpecError
from scrubgym.tables.rules.declaration import Declaration
from scrubgym.tables.rules.registry import rule_kinds


class RuleSpec(Spec):
    """A rule between cells. Further keys are those of its kind."""

    model_config = ConfigDict(extra="allow")

    rule: str = Field(description="The kind of rule.")

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if self.rule not in rule_kinds():
            hint = suggest(self.rule, rule_kinds())
            raise SpecError(f"there is no rule {self.rule!r}. {hint}", "rule")
        fields = rule_kinds()[self.rule].declaration.model_fields
        for key in self.model_extra or ():
            if key not in fields:
                raise SpecError(f"unknown key {key!r}. {suggest(key, fields)}", key)
        try:
            _ = self.declaration
        except ValidationError as error:
            raise SpecError(explain(error, fields), *error.errors()[0]["loc"][:1]) from None
        return self

    @cached_property
    def declaration(self) -> Declaration:
        return rule_kinds()[self.rule].declaration.model_validate(self.model_extra or {})
