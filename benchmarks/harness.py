"""The types that describe a benchmark comparison, and the code that runs one."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from benchmarks.side import Figures

ROOT = Path(__file__).resolve().parent.parent
RECIPES = ROOT / "benchmarks" / "recipes"
_PEERS_PYTHON = ROOT / ".venv-peers" / "bin" / "python"
_RELEASE_PYTHON = ROOT / ".venv-release" / "bin" / "python"


@dataclass(frozen=True)
class Side:
    """A function in `benchmarks` that does some work in the current folder and returns figures."""

    module: str
    function: str
    arguments: tuple[str | int, ...] = ()
    released: bool = False
    """Whether it runs on version 0.1.0 of scrubgym."""

    def run(self, folder: Path) -> Figures:
        python = _PEERS_PYTHON if self.module.startswith("peers.") else Path(sys.executable)
        imports, home = ROOT, folder / "dagster"
        if self.released:
            # With the whole repository on its path, it would import today's package.
            python, imports, home = _RELEASE_PYTHON, folder / "imports", folder / "dagster-release"
            if not imports.exists():
                imports.mkdir()
                (imports / "benchmarks").symlink_to(ROOT / "benchmarks")
        if not python.exists():
            raise SystemExit(f"There is no {python}. `make bench` installs it.")
        call = json.dumps([self.module, self.function, self.arguments])
        env = os.environ | {"PYTHONPATH": str(imports), "DAGSTER_HOME": str(home)}
        home.mkdir(exist_ok=True)
        command = [python, "-m", "benchmarks.side", call]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{call} failed:\n{done.stderr}")
        figures: Figures = json.loads((folder / "figures.json").read_text())
        return figures


@dataclass(frozen=True)
class Comparison:
    work: str
    beside: str
    ours: Side
    peer: Side
    goal: Literal["as fast", "at most", "at least"]
    """`as fast` divides the peer's figure by ours. The others divide ours by the peer's."""
    target: float | None
    figure: str = "seconds"

    def ratio(self, ours: Figures, peer: Figures) -> float:
        ratio = ours[self.figure] / peer[self.figure]
        return 1 / ratio if self.goal == "as fast" else ratio

    def is_met(self, ratio: float) -> bool:
        if self.target is None:
            return True
        return ratio <= self.target if self.goal == "at most" else ratio >= self.target


@dataclass(frozen=True)
class Reading:
    """A measurement that is not compared with another library."""

    what: str
    side: Side
    figure: str


@dataclass(frozen=True)
class Benchmark:
    comparisons: Sequence[Comparison] = ()
    readings: Sequence[Reading] = ()
    setup: Side | None = None
    """Writes the files that the sides share. It runs once, and is not timed."""

    @property
    def sides(self) -> list[Side]:
        compared = (side for each in self.comparisons for side in (each.ours, each.peer))
        return list(dict.fromkeys([*compared, *(reading.side for reading in self.readings)]))

    def run(self, folder: Path, repeats: int) -> list[dict[Side, Figures]]:
        """Run a comparison.

        The sides alternate, so that a slow period of the machine affects both.
        """
        if self.setup:
            self.setup.run(folder)
        return [{side: side.run(folder) for side in self.sides} for _ in range(repeats)]
