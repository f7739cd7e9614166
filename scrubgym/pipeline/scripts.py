"""The code of an episode, as one shell script that repeats it."""

from collections.abc import Iterator

from scrubgym.core.transcripts import EpisodeRecord

_START = """\
#!/usr/bin/env bash
# Every step of an agent's episode, in order. Each is a new process, and one that fails stops no
# other. An agent wrote this code, and here it has no sandbox, so read it before you run it.
cd "$(dirname "$0")" || exit
file=$(mktemp)
trap 'rm -f "$file"' EXIT
step() {{ cat > "$file"; PYTHONPATH=$PWD timeout {seconds:g} "$1" "$file" < /dev/null; }}
"""


def script_of(record: EpisodeRecord, seconds: float) -> bytes:
    """Return a script to put in the task's folder. `seconds` is the time limit of one step."""
    text = "\n".join([_START.format(seconds=seconds), *_steps(record)])
    return text.encode(errors="backslashreplace")


def _steps(record: EpisodeRecord) -> Iterator[str]:
    for number, turn in enumerate(record.steps, 1):
        action = turn.action or {}
        given = {"python": action.get("code") or "", "bash": action.get("command") or ""}
        ran = [(program, code) for program, code in given.items() if code.strip()]
        if len(ran) == 1:
            ((program, code),), end = ran, f"STEP_{number}"
            while end in code:
                end += "_"
            yield f"step {program} <<'{end}'\n{code.strip(chr(10))}\n{end}\n"
