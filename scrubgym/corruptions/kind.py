"""What every kind of corruption has, whatever data it applies to."""

from inspect import getdoc
from typing import ClassVar


class Kind:
    """It needs no pydantic, so a subclass can be part of a program that runs in the sandbox."""

    family: ClassVar[str]
    """The form of data that it corrupts: `tabular`, `json_repair` or `warehouse`."""
    kind: ClassVar[str]
    witness: ClassVar[str]
    """A description of the evidence in the public half that shows the right value."""

    @classmethod
    def summary(cls) -> str:
        """Return the first line of the class's docstring, which `scrubgym list` shows."""
        return (getdoc(cls) or "").partition("\n")[0]
