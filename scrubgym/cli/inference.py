"""`inference.py`: a model plays each task of one environment, and every step is a log line."""

import json
import sys
from collections.abc import Mapping, Sequence
from statistics import fmean, pstdev
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer
from typer import Option

import scrubgym
from scrubgym.cli import running, start
from scrubgym.errors import ScrubgymError

if TYPE_CHECKING:
    from scrubgym.pipeline.inference import Inference

SUCCESS = 0.5
_BAR = 20

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command()
def infer(
    env_url: Annotated[
        str | None, Option(envvar="ENV_URL", help="A server. Without one, it plays in process.")
    ] = None,
    env: Annotated[str | None, Option(help="The family. By default tabular.")] = None,
    task: Annotated[list[str] | None, Option(help="Only this task. Can be given again.")] = None,
    episodes: Annotated[int, Option(min=1, help="For each task.")] = 1,
    seed: Annotated[int, Option(help="Of each task's first episode.")] = 0,
    log: Annotated[str | None, Option(help="text, or json (the default for JSON tasks).")] = None,
    model: running.Model = None,
    base_url: running.BaseUrl = None,
    key_variable: running.KeyVariable = None,
    replies: running.RepliesOption = None,
    temperature: running.Temperature = None,
    max_tokens: running.MaxTokens = None,
    context_chars: running.ContextChars = None,
    timeout: running.Timeout = None,
    retries: running.Retries = None,
) -> None:
    """A model plays each task of one environment, and every step is a log line."""
    llm = scrubgym.LLM(**running.model_options(locals()))
    if log not in (None, "text", "json"):
        raise ScrubgymError(f"--log is text or json, not {log!r}.")
    from scrubgym.pipeline.inference import Inference

    inference = Inference.of(llm, env_url, env, task or ())
    as_json = log == "json" if log else inference.env == "json"
    scores = {
        name: [_episode(inference, name, seed + n, as_json) for n in range(episodes)]
        for name in dict.fromkeys(inference.tasks)
    }
    _summary(scores, sys.stderr if as_json else sys.stdout)
    if any(None in group for group in scores.values()):
        raise typer.Exit(1)


def main() -> None:
    start(app, "inference.py")


def _episode(inference: "Inference", task: str, seed: int, as_json: bool) -> float | None:
    """Run one episode and return its score, or None if it errored.

    A START line always gets an END.
    """
    from scrubgym.core.agent import Unreachable

    turns, score, rewards = inference.episode(task, seed), None, []
    _line(as_json, "START", task=task, env="scrubgym", model=inference.endpoint.llm.model)
    try:
        for step, (turn, seen) in enumerate(turns, 1):
            rewards.append(seen.reward)
            action = "invalid" if turn.action is None else _verb(turn.action)
            outcome = {"reward": seen.reward, "done": seen.done, "error": turn.wasted or seen.error}
            _line(as_json, "STEP", step=step, action=action, **outcome)
            score = seen.score
        if score is None:
            raise ScrubgymError("The server gives no score: its corpus has no private half.")
    except Unreachable as error:
        print(f"errored: {error}", file=sys.stderr)
    finally:
        success = score is not None and score >= SUCCESS
        _line(as_json, "END", success=success, steps=len(rewards), score=score, rewards=rewards)
    return score


def _verb(action: Mapping[str, Any]) -> str:
    if "repaired_json" in action:
        return "repair"
    return str(action.get("action_type") or ("submit" if action.get("submit") else "query"))


def _line(as_json: bool, kind: str, **fields: Any) -> None:
    words = (
        f"{name}={_word(value, 3 if name == 'score' else 2)}" for name, value in fields.items()
    )
    line = json.dumps({"type": kind, **fields}) if as_json else " ".join([f"[{kind}]", *words])
    print(line, flush=True)


def _word(value: Any, decimals: int) -> str:
    if isinstance(value, list):
        return ",".join(_word(item, decimals) for item in value)
    if isinstance(value, float):
        return f"{value:z.{decimals}f}"
    # An error can quote the model, whose text must not start a log line.
    if isinstance(value, str):
        return "".join(c if c.isprintable() else " " for c in value)
    return json.dumps(value)


def _summary(scores: Mapping[str, Sequence[float | None]], file: TextIO) -> None:
    width = max(map(len, [*scores, "overall"]))
    everything = [score for group in scores.values() for score in group]
    print(file=file)
    for name, group in [*scores.items(), ("overall", everything)]:
        figures = "no score"
        if got := [score for score in group if score is not None]:
            bar = "#" * round(fmean(got) * _BAR)
            figures = f"{fmean(got):.3f} +/- {pstdev(got):.3f}  [{bar:.<{_BAR}}]"
        errored = f"  {len(group) - len(got)} errored" * (len(got) < len(group))
        print(f"{name:<{width}}  {figures}{errored}", file=file)
