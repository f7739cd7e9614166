"""HTML that needs no script, font or network."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from scrubgym.model.bundle import STEP_BUDGETS
from scrubgym.report import wording
from scrubgym.report.exhibits import Exhibit
from scrubgym.report.leaderboard import Leaderboard
from scrubgym.report.worst import Failure

_FAMILIES = {"tabular": "Tables", "sqlite": "SQLite", "json": "JSON"}


def render(board: Leaderboard, failures: Sequence[Failure] = ()) -> bytes:
    """With no failures, the page has nothing of the private half."""
    ranked = [(e.agent, e.self_reported) for _, part in board.parts() for e in part.entrants]
    exhibits: dict[tuple[str, bool], list[Exhibit]] = {}
    for failure in sorted(failures, key=lambda f: ranked.index((f.agent, f.self_reported))):
        exhibits.setdefault((failure.agent, failure.self_reported), []).append(Exhibit.of(failure))
    return page("report.html", board=board, exhibits=exhibits)


def page(template: str, **values: object) -> bytes:
    templates = Environment(
        loader=PackageLoader("scrubgym.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(say=wording, families=_FAMILIES, difficulties=list(STEP_BUDGETS))
    text = templates.get_template(template).render(values)
    return text.encode(errors="backslashreplace")
