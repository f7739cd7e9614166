"""Runs one side of a comparison in a new process, so that it finds no cache warm.

It needs the standard library alone, because the peers' environment runs it too.
"""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TypeVar

Figures = dict[str, float]
QUICK = "BENCH_QUICK"
"""The environment variable that tells every side of a quick run to use its smaller sizes."""

T = TypeVar("T")


def sized(full: T, *, quick: T) -> T:
    return quick if os.environ.get(QUICK) else full


@contextmanager
def timed() -> Iterator[Figures]:
    """Time the block, and store the result under `seconds` when it ends."""
    figures: Figures = {}
    start = time.perf_counter()
    yield figures
    figures["seconds"] = time.perf_counter() - start


if __name__ == "__main__":
    module, function, arguments = json.loads(sys.argv[1])
    figures = getattr(import_module(f"benchmarks.{module}"), function)(*arguments)
    Path("figures.json").write_text(json.dumps(figures))
