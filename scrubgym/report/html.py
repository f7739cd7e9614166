"""One HTML file that needs no script, font or network."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from scrubgym.report.leaderboard import Leaderboard


def render(board: Leaderboard) -> str:
    templates = Environment(
        loader=PackageLoader("scrubgym.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(board=board)
