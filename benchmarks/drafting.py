"""Whether ten times the rows costs about ten times the time, from a file to a recipe.

    python benchmarks/drafting.py [ROWS...]

It counts this process's processor time, so that other work on the machine matters less. Drafting
includes reading the file, finding its rules, listing its dirt and certifying trial tasks.
"""

import csv
import logging
import resource
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

import scrubgym

HEADER = ("order_id", "email", "ordered", "shipped", "city", "country", "units", "price", "total")
CITIES = {"Lyon": "FR", "Paris": "FR", "Köln": "DE", "Berlin": "DE", "Windhoek": "NA"}


def orders(count: int) -> Iterator[tuple[object, ...]]:
    """Generate orders with a personal column, day-first dates, a lookup, a product, and one dirty
    cell in 1,000.
    """
    rng = Random(0)
    for number in range(count):
        day, city = date(2020, 1, 1) + timedelta(rng.randrange(1500)), rng.choice(list(CITIES))
        units, cents = rng.randint(1, 9), rng.randint(100, 50_000)
        yield (
            f"A{number:07}",
            f"buyer{rng.randrange(count // 5)}@example.org",
            f"{day:%d/%m/%Y}",
            f"{day + timedelta(rng.randrange(9)):%d/%m/%Y}",
            city,
            CITIES[city],
            "#N/A" if number % 1000 == 999 else units,
            f"{cents / 100:.2f}",
            f"{units * cents / 100:.2f}",
        )


def seconds_to_draft(rows: int, folder: Path) -> float:
    with (source := folder / f"orders{rows}.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerow(HEADER)
        csv.writer(file).writerows(orders(rows))
    start = time.process_time()
    scrubgym.draft(source, source.with_suffix(".yaml"))
    return time.process_time() - start


if __name__ == "__main__":
    logging.getLogger("scrubgym").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        seconds_to_draft(200, Path(scratch))  # This warm-up keeps the imports out of the timings.
        last = None
        for size in list(map(int, sys.argv[1:])) or [10_000, 100_000, 1_000_000]:
            taken = seconds_to_draft(size, Path(scratch))
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
            growth = f"  {taken / last:.1f} times the last" if last else ""
            print(f"{size:>9,} rows  {taken:6.1f} s  peak {peak:,} MB{growth}", flush=True)
            last = taken
