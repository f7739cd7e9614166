"""Finding an agent's level. Tasks are drawn a few at a time, at levels that its results choose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from scrubgym.core.bundle import Bundle, Task
from scrubgym.core.environment import Reset
from scrubgym.core.families import family_names
from scrubgym.core.results import Result
from scrubgym.core.skill import Posterior, Skill
from scrubgym.core.transcripts import Transcript
from scrubgym.corpus.folders import write_whole
from scrubgym.corpus.outputs import output_name, transcript_name
from scrubgym.errors import ScrubgymError
from scrubgym.generation.certification import draw_task
from scrubgym.generation.plan import TaskPlan
from scrubgym.generation.sources import adjusted, find
from scrubgym.pipeline.episodes import agent_for, play_all
from scrubgym.pipeline.external_agents import ExternalAgent
from scrubgym.pipeline.level_search import next_levels
from scrubgym.pipeline.scoring import score_bundle
from scrubgym.recipes.recipe import Recipe, TaskEntry

CALIBRATION = "calibration.json"

_MAX_ERRORED_IN_A_ROW = 4


class Calibration(Skill):
    """An agent's level on one task of a recipe, and the episodes that it was found from."""

    format: Literal[1] = 1
    agent: str
    recipe: str
    task: str
    seed: int
    episodes: tuple[Result, ...]
    """In the order in which they were drawn. One that errored has no bearing on the level."""


def entry_with_levels(recipe: Recipe, task: str | None) -> TaskEntry:
    """Return the entry of this name, or the first that has levels, of this family if it is one."""
    if task is None or task in family_names():
        for entry in recipe.entries:
            if entry.top_level and task in (None, entry.spec.env):
                return entry
        raise ScrubgymError(f"{recipe.name} has no {f'{task} ' if task else ''}task with levels.")
    spec = find(task, [entry.spec for entry in recipe.entries])
    entry = next(entry for entry in recipe.entries if entry.spec is spec)
    if not entry.top_level:
        raise ScrubgymError(f"{spec.name} has no levels, since its faults are named or fixed.")
    return entry


@dataclass(frozen=True)
class Calibrator:
    recipe: Recipe
    entry: TaskEntry
    split: str
    seed: int
    agent: ExternalAgent | str
    name: str
    out: Path | None
    """Where each output and transcript is saved as its episode ends."""
    progress: Callable[[Result], None]

    def run(self, top: int, episodes: int, precision: float, at_once: int) -> Calibration:
        results: list[Result] = []
        while (left := episodes - len(results)) and (
            levels := next_levels(_outcomes(results), top, min(at_once, left), precision)
        ):
            bundles = [self._draw(level, index) for index, level in enumerate(levels, len(results))]
            results += self._play(bundles)
            _check_reachable(results, min(_MAX_ERRORED_IN_A_ROW, episodes))
        found = Calibration(
            **dict(Posterior(_outcomes(results), 1, top).skill),
            agent=self.name,
            recipe=self.recipe.name,
            task=self.entry.spec.name,
            seed=self.seed,
            episodes=tuple(results),
        )
        self._save(CALIBRATION, found.model_dump_json(indent=2).encode() + b"\n")
        return found

    def _draw(self, level: int, index: int) -> Bundle:
        entry = adjusted(self.entry, Reset(level=level))
        return draw_task(TaskPlan.of(self.recipe, entry, index, self.split, self.seed))

    def _play(self, bundles: Sequence[Bundle]) -> list[Result]:
        by_id = {bundle.task.id: bundle for bundle in bundles}
        results: dict[str, Result] = {}

        def keep(task: Task, transcript: Transcript | None, output: bytes | None) -> None:
            if output is not None:
                self._save(output_name(task), output)
            result = score_bundle(by_id[task.id], output)
            if transcript:
                self._save(transcript_name(task.id, 0), transcript.to_bytes())
                result = _as_played(result, transcript)
            results[task.id] = result
            self.progress(result)

        if isinstance(self.agent, ExternalAgent):
            play_all(self.agent, "", ((bundle, 0) for bundle in bundles), len(bundles), keep)
        else:
            built_in = agent_for(self.agent, self.entry.spec.env)
            for bundle in bundles:
                keep(bundle.task, None, built_in.solve(bundle.task))
        return [results[task_id] for task_id in by_id]

    def _save(self, name: str, data: bytes) -> None:
        if self.out:
            write_whole(self.out / name, data)


def _check_reachable(results: Sequence[Result], in_a_row: int) -> None:
    if sum(result.score is None for result in results[-in_a_row:]) == in_a_row:
        raise ScrubgymError(f"{in_a_row} episodes in a row errored. The last: {results[-1].reason}")


def _outcomes(results: Sequence[Result]) -> list[tuple[int, bool]]:
    return [(r.level, r.passed) for r in results if r.level and r.score is not None]


def _as_played(result: Result, transcript: Transcript) -> Result:
    usage = {"tokens": transcript.tokens, "steps": transcript.step_counts}
    if transcript.errored:
        unscored: dict[str, Any] = {
            "status": "errored",
            "score": None,
            "by_kind": {},
            "rubric": None,
        }
        return result.model_copy(update=usage | unscored | {"reason": transcript.errored})
    reason = ". ".join(filter(None, [result.reason, transcript.failed])) or None
    return result.model_copy(update=usage | {"reason": reason})
