"""Results as tables for a terminal. Every cell is printed as text, never as markup."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from scrubgym.core.results import Evaluation, Result, Selection, Tokens
    from scrubgym.corpus.manifest import Manifest
    from scrubgym.corpus.outputs import Outputs
    from scrubgym.pipeline.auditing import Audit
    from scrubgym.pipeline.calibrating import Calibration

_MAX_REASONS = 10
_WIDTH_IN_A_PIPE = 200


def manifest(built: "Manifest", out: Path) -> None:
    splits = list(dict.fromkeys(shard.split for shard in built.shards))
    rows = [
        [name, *(counts.get(split, 0) for split in splits)] for name, counts in built.counts.items()
    ]
    table(["task", *splits], rows)
    counts = {"certified": built.size - built.uncertified, "uncertified": built.uncertified}
    kinds = " and ".join(f"{count} {kind}" for kind, count in counts.items() if count)
    print(f"Built {kinds} task{'s' * (built.size != 1)} in {out}.")


def outputs(written: "Outputs", out: Path) -> None:
    counts = list(written.run.tokens.values()) if written.run else []
    print(f"Wrote the outputs of {written.agent} to {out}.")
    if counts:
        _tokens(counts)


def evaluation(graded: "Evaluation") -> None:
    from scrubgym.core.results import mean_score

    rows = [
        [name, len(group), _score(mean_score(group)), sum(r.passed for r in group)]
        for name, group in graded.by_task().items()
    ]
    repeats = 1 + max((result.repeat for result in graded.tasks), default=0)
    table(["task", "episodes" if repeats > 1 else "tasks", "score", "passed"], rows)
    ungraded = [result for result in graded.tasks if result.status != "graded"]
    for result in ungraded[:_MAX_REASONS]:
        print(f"{result.status}: {result.reason}")
    if len(ungraded) > _MAX_REASONS:
        print(f"... and {len(ungraded) - _MAX_REASONS} more; --json lists them all.")
    statuses = "".join(
        f", {n} {status}" for status, n in Counter(r.status for r in ungraded).items()
    )
    tasks, anchors = len(graded.tasks) // repeats, sum(r.anchor for r in graded.tasks) // repeats
    if graded.selection:
        print(_selection(graded.selection, tasks))
    times = f", {repeats} times each" * (repeats > 1)
    print(f"Score {_score(graded.score)} on {tasks - anchors} tasks{times}{statuses}.")
    if anchors:
        print(f"Score {_score(graded.anchor_score)} on {anchors} anchor tasks.")


def result(graded: "Result") -> None:
    if graded.status != "graded":
        print(f"{graded.status}: {graded.reason}")
    else:
        table(["fault", "fixed", "of"], [[k, n.fixed, n.of] for k, n in graded.by_kind.items()])
        for description in graded.failed[:_MAX_REASONS]:
            print(f"failed: {description}")
        if (more := len(graded.failed) - _MAX_REASONS) > 0:
            print(f"... and {more} more; --json lists them all.")
        print(f"Wrong units: {graded.wrong_before} before, and {graded.wrong_after} after.")
    print(f"Score {_score(graded.score)}.")


def calibration(found: "Calibration") -> None:
    from scrubgym.core.results import mean_score

    scored = [result for result in found.episodes if result.score is not None]
    rows = []
    for level in sorted({result.level or 0 for result in scored}):
        group = [result for result in scored if result.level == level]
        rows.append([level, len(group), sum(r.passed for r in group), _score(mean_score(group))])
    table(["level", "episodes", "passed", "score"], rows)
    print(f"The level of {found.agent} on {found.task} is {found.summary}.")
    errored = f", and {n} errored" if (n := len(found.episodes) - len(scored)) else ""
    print(f"The interval is 95%, from {len(scored)} episodes with the seed {found.seed}{errored}.")
    if counts := [result.tokens for result in found.episodes if result.tokens]:
        _tokens(counts)


def audit(found: "Audit") -> None:
    """Print one table for each group of tasks that have the same agents."""
    by_task: dict[str, dict[str, float]] = {}
    for standing in found.standings:
        by_task.setdefault(standing.task, {})[standing.agent] = standing.mean
    for agents in dict.fromkeys(map(tuple, by_task.values())):
        tasks = [task for task, means in by_task.items() if tuple(means) == agents]
        table(["agent", *tasks], [[a, *(_score(by_task[t][a]) for t in tasks)] for a in agents])
    if found.uncertified:
        print(f"Uncertified, so these scores are held to nothing: {', '.join(found.uncertified)}.")
    if len(found.uncertified) < len(by_task):
        every = "every other task" if found.uncertified else "every task"
        print("\n".join(found.problems) or f"The reference solves {every}, and no shortcut pays.")


def contents(parts: Mapping[str, Sequence[Mapping[str, str]]]) -> None:
    for part, rows in parts.items():
        table([part, *list(rows[0])[1:]], [list(row.values()) for row in rows], numbers=False)


def _tokens(counts: Sequence["Tokens"]) -> None:
    prompt, completion = sum(c.prompt for c in counts), sum(c.completion for c in counts)
    print(f"Its episodes took {prompt:,} prompt and {completion:,} completion tokens.")


def _selection(selection: "Selection", tasks: int) -> str:
    options = {"split": selection.split, "limit": selection.limit}
    flags = " ".join(f"--{name} {value}" for name, value in options.items() if value)
    return f"The run was asked to play {tasks} of the corpus's {selection.of} tasks ({flags})."


def _score(score: float | None) -> str:
    return "-" if score is None else f"{score:.3f}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], numbers: bool = True) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD)
    for position, title in enumerate(header):
        justify: Literal["left", "right"] = "right" if numbers and position else "left"
        grid.add_column(Text(title), justify=justify, no_wrap=position == 0, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(str(cell)) for cell in row))
    console = Console()
    (console if console.is_terminal else Console(width=_WIDTH_IN_A_PIPE)).print(grid)
