"""Writes a folder for each task, in the layout that `harbor run --path` reads."""

import io
import json
import re
import shlex
import shutil
from collections.abc import Iterator
from functools import partial
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from scrubgym.core.bundle import Bundle, Task
from scrubgym.core.families import ENTRY_POINTS, output_suffix
from scrubgym.core.installation import PACKAGE, pinned_requirements
from scrubgym.core.task_folder import INSTRUCTIONS, output_file, working_files
from scrubgym.corpus.corpus import Corpus
from scrubgym.corpus.folders import is_inside, staged
from scrubgym.corpus.manifest import Shard
from scrubgym.corpus.shards import pack_private, pack_public
from scrubgym.errors import ScrubgymError
from scrubgym.generation.family import family_of
from scrubgym.pipeline.workers import Workers
from scrubgym.sandbox.code import Limits
from scrubgym.sandbox.code.bubblewrap import FOLDER
from scrubgym.trainers.harbor import verifier
from scrubgym.trainers.images import agent_dockerfile, dockerfile

_GRADER = "grader.zip"

_CONFIG = """\
schema_version = "1.4"
artifacts = [{output}]

[task]
name = {name}

[metadata]
category = "data-cleaning"
{metadata}

[agent]
timeout_sec = 1800

[environment]
network_mode = "no-network"
memory_mb = {memory}

[verifier]
timeout_sec = 1800
environment_mode = "separate"

[verifier.environment]
network_mode = "no-network"
build_timeout_sec = 1200
"""

_TEST = """\
#!/bin/bash
set -euo pipefail
grader=$(mktemp -d)
python -m zipfile -e /tests/{grader} "$grader"
PYTHONPATH=$grader${{PYTHONPATH:+:$PYTHONPATH}} python -P -m {module} /tests {output} /logs/verifier
"""

_FOR_A_PROGRAM = """\
# The output is a program. It runs in bubblewrap, out of reach of the answer, and Docker's default
# profiles keep bubblewrap from starting.
services:
  main:
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
"""


def export_harbor(corpus: Corpus, out: Path) -> None:
    """Write each task to `out/SPLIT/ID`. `out` must be new or empty."""
    corpus.require_private("Harbor's verifier")
    built_in = distribution("scrubgym").entry_points.select(group=ENTRY_POINTS).names
    if foreign := {task.env for task in corpus.manifest.tasks} - built_in:
        raise ScrubgymError(
            f"Harbor's verifier holds scrubgym alone, and {min(foreign)} is from another package."
        )
    with staged(out, ours=lambda _: ()) as folder:
        work = partial(_write_shard, corpus, folder, _grader())
        Workers().map(work, corpus.manifest.shards, "Exporting", folders=[corpus.path, folder])


def _write_shard(corpus: Corpus, folder: Path, grader: bytes, shard: Shard) -> None:
    first = None
    for bundle in corpus.bundles(shard):
        task = f"{bundle.task.split}/{bundle.task.id}"
        for name, data in _files(bundle):
            if not is_inside(relative := f"{task}/{name}"):
                raise ScrubgymError(f"{shard.name} names {relative}, which is outside the export.")
            (path := folder / relative).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        for script in ("solution/solve.sh", "tests/test.sh"):
            (folder / task / script).chmod(0o755)
        if first is None:
            (first := folder / task / "tests" / _GRADER).write_bytes(grader)
        else:
            _share(first, folder / task / "tests" / _GRADER)


def _share(source: Path, target: Path) -> None:
    """Give a file a second name. The grader is far larger than most tasks."""
    try:
        target.hardlink_to(source)
    except OSError:  # This file system has no hard links.
        shutil.copyfile(source, target)


def _files(bundle: Bundle) -> Iterator[tuple[str, str | bytes]]:
    task, private = bundle.task, bundle.private
    assert private is not None
    files, name = working_files(task), output_file(task)
    output = shlex.quote(f"{FOLDER}/{name}")
    yield "instruction.md", f"{files[INSTRUCTIONS].decode()}\nThe task's folder is `{FOLDER}`.\n"
    yield "task.toml", _config(task)

    # Harbor's own agent needs these two, and cannot install them without a network.
    yield "environment/Dockerfile", agent_dockerfile("tmux", "asciinema") + f"COPY task {FOLDER}\n"
    yield from ((f"environment/task/{path}", data) for path, data in files.items())

    yield f"solution/{name}", _solution(bundle)
    yield "solution/solve.sh", f"#!/bin/bash\ncp /solution/{shlex.quote(name)} {output}\n"

    yield "tests/Dockerfile", dockerfile(["bubblewrap"], pinned_requirements()) + "COPY . /tests\n"
    yield "tests/test.sh", _TEST.format(grader=_GRADER, module=verifier.__name__, output=output)
    yield f"tests/{verifier.PUBLIC}", pack_public([task])
    yield f"tests/{verifier.PRIVATE}", pack_private([(task.id, private)])
    if output_suffix(task) == ".py":
        yield "tests/docker-compose.yaml", _FOR_A_PROGRAM


def _config(task: Task) -> str:
    """A JSON string or Boolean is also one in TOML."""
    value = partial(json.dumps, ensure_ascii=False)
    about = {
        "family": task.env,
        "task": task.name,
        "difficulty": task.difficulty,
        "split": task.split,
        "certified": task.certified,
    }
    return _CONFIG.format(
        output=value(f"{FOLDER}/{output_file(task)}"),
        name=value(_name(task)),
        metadata="\n".join(f"{key} = {value(each)}" for key, each in about.items()),
        memory=Limits().memory_mb,
    )


def _name(task: Task) -> str:
    """Harbor takes only ASCII names that start with a letter or digit. The id ends in a hash."""
    return "scrubgym/" + re.sub(r"[^A-Za-z0-9_-]", "_", task.id).lstrip("_-")


def _solution(bundle: Bundle) -> bytes:
    """The reference solver's output, or the answer where the solver is not known to find it."""
    task, family = bundle.task, family_of(bundle.task.env)
    assert bundle.private is not None
    agent = family.agent("reference")
    output = agent.solve(task) if agent and task.certified else None
    return output or bundle.private.files[family.answer_name]


def _grader() -> bytes:
    """Return this package as an archive, so that the verifier gives the scores that it does."""
    installed, buffer = distribution("scrubgym"), io.BytesIO()
    files = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in PACKAGE.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        text = installed.read_text(name) or ""
        files[f"scrubgym-{installed.version}.dist-info/{name}"] = text.encode()
    with ZipFile(buffer, "w") as archive:
        for name in sorted(files):  # With no dates, so that an export is the same every time.
            archive.writestr(ZipInfo(name), files[name], ZIP_DEFLATED)
    return buffer.getvalue()
