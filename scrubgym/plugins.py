"""What a package needs in order to add a table corruption, a rule or a family.

docs/corruptions.md shows the first, and CONTRIBUTING.md the others.
"""

from scrubgym.core.actions import Action
from scrubgym.core.agent import Agent
from scrubgym.core.bundle import Bundle, Expectation, Private, Seed, Task
from scrubgym.core.environment import Environment, Observation, StepOutcome
from scrubgym.core.ledger import Ledger, LedgerEntry
from scrubgym.core.streams import Stream
from scrubgym.core.views import FamilyView, TableView
from scrubgym.corruptions.events.base import AmountIncident, Incident
from scrubgym.corruptions.tables.base import CellCorruption, Mending, Stage
from scrubgym.corruptions.tables.view import View, remap
from scrubgym.errors import UnreadableError
from scrubgym.events.schema import EventSchema
from scrubgym.events.table import Events
from scrubgym.expectations.alignment import Alignment, Units, same_as_answer
from scrubgym.generation.family import Family, Redraw
from scrubgym.generation.plan import TaskPlan
from scrubgym.pipeline.conformance import check_family
from scrubgym.recipes.spec import SpecError
from scrubgym.recipes.tasks import TaskSpec
from scrubgym.tables.actions import act
from scrubgym.tables.columns import Column
from scrubgym.tables.rules import Rules
from scrubgym.tables.rules.base import Drawing, Rule
from scrubgym.tables.rules.declaration import Declaration, Schema
from scrubgym.tables.table import Table, cells_of

__all__ = [
    "Action",
    "Agent",
    "Alignment",
    "AmountIncident",
    "Bundle",
    "CellCorruption",
    "Column",
    "Declaration",
    "Drawing",
    "Environment",
    "EventSchema",
    "Events",
    "Expectation",
    "Family",
    "FamilyView",
    "Incident",
    "Ledger",
    "LedgerEntry",
    "Mending",
    "Observation",
    "Private",
    "Redraw",
    "Rule",
    "Rules",
    "Schema",
    "Seed",
    "SpecError",
    "Stage",
    "StepOutcome",
    "Stream",
    "Table",
    "TableView",
    "Task",
    "TaskPlan",
    "TaskSpec",
    "Units",
    "UnreadableError",
    "View",
    "act",
    "cells_of",
    "check_family",
    "remap",
    "same_as_answer",
]
