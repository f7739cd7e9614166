"""What the page shows of an episode. It keeps no state of its own, so this is all of it."""

from scrubgym.core.views import FamilyView
from scrubgym.server.encoding import Json
from scrubgym.server.review import review_of
from scrubgym.server.sessions import ServedEpisode


def view_of(family: FamilyView, episode: ServedEpisode, *, reviewed: bool) -> Json:
    """Describe an episode. If it is `reviewed`, its answer is shown once it is over."""
    environment, history, bundle = episode.environment, episode.history, episode.bundles[-1]
    output = environment.output()
    over = environment.state.done and len(episode.bundles) == 1
    sheets, texts = family.tabs(bundle.task, output)
    view: Json = {
        "sheets": sheets,
        "texts": texts,
        "forms": family.forms(),
        "example": environment.action_type.example,
        "review": review_of(bundle, output) if reviewed and over else None,
    }
    if history:
        view |= {
            # The seed is text, since a browser would round a long integer.
            "seed": None if history.seed is None else str(history.seed),
            "steps": list(history.steps),
            "observation": history.observation,
            "opening": history.opening,
            "text": history.observation.text(),
            "result": family.result(history.observation),
        }
    return view
