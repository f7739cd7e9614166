"""A task's public half as the files of a folder, and the file that an agent hands in."""

import json
from typing import Any

from scrubgym.core.bundle import Task
from scrubgym.core.families import family_info, output_suffix

INSTRUCTIONS, ABOUT = "TASK.md", "task.json"

_ALWAYS_ALLOWED = 10 << 20
_TIMES_THE_INPUT = 20


def output_file(task: Task) -> str:
    """The name that the output has in the task's folder, such as `output.csv`."""
    return f"output{output_suffix(task)}"


def max_output_bytes(task: Task) -> int:
    """The size above which an output is refused unread."""
    return max(_ALWAYS_ALLOWED, _TIMES_THE_INPUT * sum(map(len, task.files.values())))


def public_files(task: Task) -> dict[str, bytes]:
    """The files that `unpack` writes for a task."""
    return _files(task, json.loads(task.rules))


def working_files(task: Task) -> dict[str, bytes]:
    """The files that an agent with code actions starts from: the public ones, without hints."""
    rules = json.loads(task.rules)
    for key in family_info(task.env).hint_keys:
        del rules[key]
    return _files(task, rules)


def instructions(task: Task) -> str:
    """The text of `TASK.md`: the brief, the files, where the output goes, and how to write it."""
    listed = [f"- `{name}` ({len(data):,} bytes)" for name, data in task.files.items()]
    advice = family_info(task.env).file_advice
    parts = [
        "# Task",
        task.brief.strip(),
        "## Files",
        "\n".join([*listed, f"- `{ABOUT}` has the brief and its stated rules, as JSON."]),
        "## Output",
        f"Write `{output_file(task)}` in this folder. Only that file is graded. It must be a "
        f"regular file of at most {max_output_bytes(task) >> 20} MB.",
        (advice if isinstance(advice, str) else advice(task)).strip(),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def pretty_json(data: object) -> bytes:
    return (json.dumps(data, indent=2, ensure_ascii=False) + "\n").encode()


def _files(task: Task, rules: Any) -> dict[str, bytes]:
    about = {
        "format": 1,
        "id": task.id,
        "env": task.env,
        "task": task.name,
        "difficulty": task.difficulty,
        "split": task.split,
        "certified": task.certified,
        "brief": task.brief,
        "rules": rules,
    }
    return {INSTRUCTIONS: instructions(task).encode(), ABOUT: pretty_json(about), **task.files}
