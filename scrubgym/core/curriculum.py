"""A curriculum, which moves each task's level to keep an agent's pass rate within a band."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from threading import Lock

from scrubgym.errors import ScrubgymError

BAND, WINDOW = (0.3, 0.7), 32


@dataclass
class _Standing:
    level: int
    top: int
    passes: deque[bool]
    """The outcomes of the latest episodes at this level."""


class Curriculum:
    """Keeps a level for each task name. One curriculum may serve many environments and threads.

    An episode passes if it scores 1. Once `window` episodes have ended at a task's level, the level
    rises by one if their pass rate is above `band`, and falls by one if it is below.

    `start` is the first level of every task, or of each by name, as `levels` gives them. By default
    it is the recipe's, or else 1. No level rises above `max_level`, or above the task's highest.
    """

    def __init__(
        self,
        band: tuple[float, float] = BAND,
        *,
        window: int = WINDOW,
        start: int | Mapping[str, int] | None = None,
        max_level: int | None = None,
    ) -> None:
        if len(band) != 2 or not 0 <= band[0] < band[1] <= 1:
            raise ScrubgymError(f"`band` is two pass rates from 0 to 1, lowest first, not {band}.")
        firsts = start.values() if isinstance(start, Mapping) else [start]
        numbers = [("window", window), ("max_level", max_level), *(("start", n) for n in firsts)]
        for name, number in numbers:
            if number is not None and not (isinstance(number, int) and number >= 1):
                raise ScrubgymError(f"`{name}` must be a whole number from 1, not {number!r}.")
        self._band, self._window, self._start, self._max_level = band, window, start, max_level
        self._standings: dict[str, _Standing] = {}
        self._lock = Lock()

    @property
    def levels(self) -> dict[str, int]:
        """The current level of each task name. Give it as `start` to resume from a checkpoint."""
        with self._lock:
            given = self._start if isinstance(self._start, Mapping) else {}
            return {**given, **{name: each.level for name, each in self._standings.items()}}

    def level(self, name: str, *, first: int, top: int) -> int:
        """Return the level of the next task of this name. `first` and `top` are the recipe's."""
        with self._lock:
            if name not in self._standings:
                start = self._start.get(name) if isinstance(self._start, Mapping) else self._start
                top = min(top, self._max_level or top)
                passes = deque[bool](maxlen=self._window)
                self._standings[name] = _Standing(min(start or first, top), top, passes)
            return self._standings[name].level

    def record(self, name: str, level: int | None, score: float) -> None:
        """Count one episode of the task of this name, unless its level is not the current one."""
        with self._lock:
            standing = self._standings.get(name)
            if standing is None or level != standing.level:
                return
            standing.passes.append(score >= 1)
            if len(standing.passes) < self._window:
                return
            rate, (low, high) = fmean(standing.passes), self._band
            moved = standing.level + (rate > high) - (rate < low)
            if moved != standing.level and 1 <= moved <= standing.top:
                standing.level = moved
                standing.passes.clear()
