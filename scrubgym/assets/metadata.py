"""The metadata that the Dagster UI shows.

Data goes into tables, which are not rendered as markup.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import dagster as dg

from scrubgym.core.results import Evaluation, mean_score
from scrubgym.corpus import preview, shards
from scrubgym.corpus.corpus import Corpus
from scrubgym.generation.family import family_of
from scrubgym.pipeline.submissions import History
from scrubgym.report.leaderboard import GradedAgent, Leaderboard

Metadata = dict[str, Any]

_DECIMALS = 3


def of_damage(corpus: Corpus) -> Metadata:
    usage = corpus.manifest.corruptions
    return {
        "tasks": corpus.manifest.size,
        "faults": sum(kind.faults for kind in usage.values()),
        "redraws": sum(kind.redraws for kind in usage.values()),
        "one row": _table(preview.row_preview(corpus)),
        "one task": _table(_in_words(corpus)),
        "each kind": _table(preview.fault_preview(corpus)),
        "totals": _table({"corruption": k, **v.model_dump()} for k, v in usage.items()),
    }


def _in_words(corpus: Corpus) -> list[dict[str, str]]:
    """What is wrong with the first task whose family puts that in words."""
    for bundle in preview.first_shard(corpus):
        if bundle.private and (found := family_of(bundle.task.env).view.revealed(bundle.private)):
            return [{"what": line, "among": title} for title in found for line in found[title]]
    return []


def of_corpus(corpus: Corpus) -> Metadata:
    manifest = corpus.manifest
    splits = list(dict.fromkeys(shard.split for shard in manifest.shards))
    return {
        "dagster/row_count": manifest.size,
        "dagster/column_schema": dg.TableSchema.from_name_type_dict(shards.public_columns()),
        "anchors": sum(shard.tasks for shard in manifest.shards if shard.anchor),
        "by task": _table(
            {"task": name, **{f"in {split}": counts.get(split, 0) for split in splits}}
            for name, counts in manifest.counts.items()
        ),
        "secret hash": manifest.secret_hash,
        "folder": dg.MetadataValue.path(corpus.path),
    }


def of_evaluation(graded: Evaluation) -> Metadata:
    return {
        "score": _rounded(graded.score),
        "anchor score": _rounded(graded.anchor_score),
        "scoring version": graded.scoring,
        "self-reported": graded.self_reported,
        "passed": sum(result.passed for result in graded.tasks),
        "not graded": sum(result.status != "graded" for result in graded.tasks),
        "errored": graded.errored,
        "by task": _table(
            {
                "task": name,
                "tasks": len({result.id for result in results}),
                "score": mean_score(results),
                "errored": sum(result.status == "errored" for result in results),
            }
            for name, results in graded.by_task().items()
        ),
    }


def of_history(history: History) -> Metadata:
    return {
        "version": len(history.versions),
        "versions": _table(
            {"version": number, "score": v.score, "graded (UTC)": f"{v.graded_at:%Y-%m-%d %H:%M}"}
            for number, v in enumerate(history.versions, 1)
        ),
    }


def of_leaderboard(board: Leaderboard) -> Metadata:
    """Return the ranking, and a score for each agent that is not self-reported, for the UI
    to plot.
    """
    ranking = (
        {
            "agent": e.agent,
            "score": e.score,
            "95% interval": _interval(e.low, e.high),
            "tasks": e.tasks,
            "anchors": e.anchors and e.anchors.score,
            "note": _note(e, certified),
        }
        for certified, standings in board.parts()
        for e in standings.entrants
    )
    plotted = {
        f"{e.agent} {what}": _rounded(figures.score)
        for e in board.entrants
        for what, figures in (("score", e), ("anchor score", e.anchors))
        if figures and figures.score is not None and not e.self_reported
    }
    differences = _table(
        {
            "pair": f"{pair.agent} vs {pair.other}",
            "difference": pair.difference,
            "95% interval": _interval(pair.low, pair.high),
            "won, tied, lost": f"{pair.wins}, {pair.ties}, {pair.losses}",
        }
        for pair in board.differences
    )
    return {"ranking": _table(ranking), "paired differences": differences, **plotted}


def _interval(low: float | None, high: float | None) -> str:
    return "" if low is None or high is None else f"{low:.{_DECIMALS}f} to {high:.{_DECIMALS}f}"


def _note(entrant: GradedAgent, certified: bool) -> str:
    notes = {
        "self-reported": entrant.self_reported,
        f"version {entrant.version}": entrant.version > 1,
        "real errors": not certified,
        f"{entrant.errored} errored": entrant.errored,
    }
    return ", ".join(note for note, applies in notes.items() if applies)


def _rounded(value: Any) -> Any:
    return round(value, _DECIMALS) if isinstance(value, float) else value


def _table(rows: Iterable[Mapping[str, Any]]) -> dg.MetadataValue[Any]:
    records = [dg.TableRecord({k: _rounded(v) for k, v in row.items()}) for row in rows]
    if not records:
        return dg.MetadataValue.null()
    schema = dg.TableSchema([dg.TableColumn(name) for name in records[0].data])
    return dg.MetadataValue.table(records, schema)
