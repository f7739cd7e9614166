"""The resource limits of one run of code."""

import math
from dataclasses import asdict, dataclass
from typing import Literal

from scrubgym.errors import ScrubgymError

MB = 1 << 20

LimitName = Literal["time", "memory", "processes", "disk"]


@dataclass(frozen=True)
class Limits:
    """What one step of code may use, with all the processes that it starts."""

    seconds: float = 60
    """Time on the clock."""
    memory_mb: int = 2048
    processes: int = 64
    """Each thread counts as one."""
    disk_mb: int = 256
    """The working folder and the temporary folder together."""
    files: int = 2000
    """Files and folders, counted in the same two places."""
    output_bytes: int = 10_000
    """How much of what is printed is kept: half from its start, and half from its end."""

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 < value < math.inf:
                raise ScrubgymError(f"The limit `{name}` must be above 0, not {value}.")

    @property
    def stated(self) -> str:
        """All the limits, as a phrase for an agent to read."""
        return ", ".join(self._amounts.values()) + f", and {self.output_bytes:,} bytes of output"

    @property
    def cut(self) -> str:
        """The error of a step that printed too much."""
        return f"The output passed the limit of {self.output_bytes:,} bytes, and was cut."

    def passed(self, limit: LimitName) -> str:
        """The error of a step that passed this limit."""
        return f"The step passed the limit of {self._amounts[limit]}."

    @property
    def _amounts(self) -> dict[LimitName, str]:
        return {
            "time": f"{self.seconds:g} seconds",
            "memory": f"{self.memory_mb:,} MB of memory",
            "processes": f"{self.processes:,} processes and threads",
            "disk": f"{self.disk_mb:,} MB of disk in {self.files:,} files",
        }
