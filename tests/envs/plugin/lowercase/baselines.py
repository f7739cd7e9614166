"""The agents that `scrubgym run --agent` can name."""

from scrubgym.plugins import Agent


def given(task):
    return task.files["input.txt"]


def first_only(task):
    word = next(word for word in given(task).split() if word.isupper())
    return given(task).replace(word, word.lower(), 1)


AGENTS = (
    Agent("reference", "reference", "Lowers every word.", lambda task: given(task).lower()),
    Agent("heuristic", "baseline", "Lowers the first word in capitals.", first_only),
    Agent("unchanged", "lazy", "Hands the input back.", given),
)
