"""Scripted agents of known skill, for JSON tasks."""

from scrubgym.core.streams import Stream
from scrubgym.generation.family import family_of


def solve(task):
    return family_of(task.env).agent("reference").solve(task)


def up_to_five(task):
    return solve(task) if task.level <= 5 else "{}"


def about_three(task):
    """Its odds of passing are even at level 3, and fall fourfold with each level."""
    chance = 1 / (1 + 4 ** (task.level - 3))
    return solve(task) if Stream.of(0, task.id).random() < chance else "{}"
