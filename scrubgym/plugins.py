"""What a package needs in order to add a table corruption. See docs/corruptions.md."""

from scrubgym.corruptions.tabular.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tabular.view import View, remap
from scrubgym.model.streams import Stream
from scrubgym.model.tables.actions import act
from scrubgym.model.tables.columns import Column
from scrubgym.model.tables.rules import Rules

__all__ = [
    "CellCorruption",
    "Column",
    "Mending",
    "Rules",
    "Stage",
    "Stream",
    "View",
    "act",
    "remap",
]
