"""Finds the dates of a row that are never before another of its dates."""

import numpy as np

from scrubgym.drafting.outline import Outline, ReadingOptions
from scrubgym.drafting.relations.candidates import MIN_ROWS, candidates
from scrubgym.tables.arithmetic import instants

_SECONDS_IN_A_DAY = 86_400
_NEARLY = 0.9


def find_orders(outline: Outline, reading: ReadingOptions) -> None:
    """Declare each date to be `after` the nearest date column that it never precedes."""
    dated = {n: p for n, p in outline.profiles.items() if p.type in ("date", "datetime")}
    if len(dated) < 2:
        return
    moments = {name: instants(found.valid) for name, found in dated.items()}
    for name, found in dated.items():
        if any(r.column == name and r.keys["rule"] == "after" for r in outline.rules):
            continue
        unit = _SECONDS_IN_A_DAY if found.type == "date" else 1
        gaps, near = {}, []
        for other in candidates(outline, reading, found.type, "datetime", gaps=True):
            gap = moments[name] // unit - moments[other] // unit
            gap = gap[~np.isnan(gap)]
            if (gap > 0).sum() < MIN_ROWS or outline.depends(other, name):
                continue
            if ("zone" in found.keys) != ("zone" in dated[other].keys) and found.type != "date":
                continue
            if (gap < 0).sum() <= reading.misses_allowed(len(gap)):
                gaps[other] = float(np.median(gap))
            elif (gap >= 0).mean() >= _NEARLY:
                near.append((f"`{name}` is not before `{other}`", int((gap >= 0).sum()), len(gap)))
        if gaps:
            found.keys["after"] = min(gaps, key=gaps.__getitem__)
            outline.require(found.keys["after"])
        elif near and reading.purpose == "tasks":
            outline.note_near_miss(*near[0])
