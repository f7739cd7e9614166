"""The tokens of a regular expression, and what it could cost a backtracking engine."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

_HEX = "[0-9A-Fa-f]"
ESCAPE = (
    rf"\\(?:u[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}|u{_HEX}{{4}}|U{_HEX}{{8}}"
    rf"|x{_HEX}{{2}}|[pPuN]\{{[^}}]*\}}|c[A-Za-z]|k<\w+>|.)"
)
_REPEATS = {"?": (0, 1), "*": (0, math.inf), "+": (1, math.inf)}
_MAX_COUNTED = 1000


def _token(first_member: str, open_start: str) -> re.Pattern[str]:
    return re.compile(
        rf"""
          (?P<escape> {ESCAPE} )
        | \[ (?P<negated> \^?+ ) (?P<members> {first_member} (?:\\.|[^\]\\])* ) \]
        | (?P<group> \( (?: \? (?: P?<\w+> | <?[=!] | [a-zA-Z-]*: | > )? )? )
        | (?P<repeat> [?*+] | \{{ (?:[0-9]+,?[0-9]*{open_start}) \}} ) [?+]?
        | .
        """,
        re.VERBOSE | re.DOTALL,
    )


# Only Python reads `[]a]` as a class that holds a bracket, and `{,3}` as a repeat.
PYTHON_TOKEN = _token(r"\]?+", "|,[0-9]*")
ECMA_TOKEN = _token("", "")


class Cost(NamedTuple):
    unrolled: float = 1
    """Its length with each repeat written out as often as it must occur."""
    paths: float = 1
    """The most ways in which it can try to match from one position."""


@dataclass
class _Group:
    options: list[list[Cost]] = field(default_factory=lambda: [[]])

    @property
    def cost(self) -> Cost:
        return Cost(
            max(1, sum(term.unrolled for terms in self.options for term in terms)),
            sum(math.prod(float(term.paths) for term in terms) for terms in self.options),
        )


def cost_of(pattern: str, syntax: re.Pattern[str]) -> Cost:
    """Estimate the cost. The syntax is not checked, since an engine will do that."""
    groups = [_Group()]
    for token in syntax.finditer(pattern):
        terms = groups[-1].options[-1]
        if token["group"]:
            groups.append(_Group())
        elif token[0] == ")" and len(groups) > 1:
            closed = groups.pop()
            groups[-1].options[-1].append(closed.cost)
        elif token[0] == "|":
            groups[-1].options.append([])
        elif token["repeat"] and terms:
            terms[-1] = _repeated(terms[-1], token["repeat"])
        else:
            terms.append(Cost())
    return groups[0].cost


def _repeated(term: Cost, repeat: str) -> Cost:
    counts = repeat.strip("{}").split(",")
    least, most = _REPEATS.get(repeat) or (float(counts[0] or 0), float(counts[-1] or "inf"))
    if most > _MAX_COUNTED:
        return Cost(term.unrolled * max(1, least), math.inf)
    powers = (math.prod([float(term.paths)] * times) for times in range(int(least), int(most) + 1))
    return Cost(term.unrolled * max(1, least), sum(powers))
