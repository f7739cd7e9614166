"""Rendering the report as HTML that needs no script, font or network."""

from collections.abc import Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from scrubgym.core.bundle import STEP_BUDGETS
from scrubgym.core.families import installed_families
from scrubgym.generation.family import family_of
from scrubgym.report import charts, formatting
from scrubgym.report.diffs import OutputDiff
from scrubgym.report.leaderboard import Leaderboard
from scrubgym.report.transcripts import ShownTranscript
from scrubgym.report.worst import FailedTask


def render(board: Leaderboard, failures: Sequence[FailedTask] = ()) -> bytes:
    """Render the report. Without `failures`, the page shows nothing from the private half."""
    ranked = [(e.agent, e.self_reported) for _, part in board.parts() for e in part.entrants]
    among = sum(failure.transcript is not None for failure in failures)
    diffs: dict[tuple[str, bool], list[tuple[OutputDiff, ShownTranscript | None]]] = {}
    for failure in sorted(failures, key=lambda f: ranked.index((f.agent, f.self_reported))):
        transcript = ShownTranscript.of(failure.transcript, among) if failure.transcript else None
        shown = diffs.setdefault((failure.agent, failure.self_reported), [])
        shown.append((OutputDiff.of(failure), transcript))
    played = {env for _, part in board.parts() for e in part.entrants for env in e.by_family}
    scorings = [family_of(env).view.scoring for env in installed_families() if env in played]
    return page("report.html", board=board, diffs=diffs, scorings=scorings)


def page(template: str, **values: object) -> bytes:
    templates = Environment(
        loader=PackageLoader("scrubgym.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    titles = {name: family.title for name, family in installed_families().items()}
    templates.globals.update(
        say=formatting, charts=charts, families=titles, difficulties=list(STEP_BUDGETS)
    )
    text = templates.get_template(template).render(values)
    return text.encode(errors="backslashreplace")
