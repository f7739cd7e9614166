"""What a package needs in order to add a table corruption. See docs/corruptions.md."""

from scrubgym.core.streams import Stream
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View, remap
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules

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
