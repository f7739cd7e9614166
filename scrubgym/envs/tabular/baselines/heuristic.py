"""The pandas script that a careful person would write from the rules, before seeing any data.

It shares no code with the corruptions or the operations, so it has no inside knowledge of them.
"""

import io
import json
from difflib import get_close_matches
from typing import Any

import pandas as pd

from scrubgym.core.bundle import Task
from scrubgym.tables.table import ROW
from scrubgym.tables.task import INPUT

Rule = dict[str, Any]

_BLANKS = ["", "n/a", "null", "nan", "-", "?"]
_BLANKS_UNLESS_TEXT = ["na", "none"]
_BOOLEANS = {
    **dict.fromkeys(["true", "yes", "y", "1"], "true"),
    **dict.fromkeys(["false", "no", "n", "0"], "false"),
}


def heuristic(task: Task) -> bytes:
    rules = json.loads(task.rules)
    frame = pd.read_csv(io.BytesIO(task.files[INPUT]), dtype=str, keep_default_na=False)
    frame = frame.set_index(ROW)
    for rule in rules["columns"]:
        frame[rule["name"]] = _cleaned(frame[rule["name"]], rule)
    if rules["distinct"]:
        frame = frame.drop_duplicates(rules["key"] or None)
    frame = frame.dropna(subset=[r["name"] for r in rules["columns"] if r.get("if_lost") == "drop"])
    return frame.to_csv(lineterminator="\n").encode()


def _cleaned(raw: "pd.Series[str]", rule: Rule) -> "pd.Series[str]":
    text = raw.str.strip().str.replace(r"\s+", " ", regex=True)
    blanks = _BLANKS if rule["type"] in ("id", "text") else _BLANKS + _BLANKS_UNLESS_TEXT
    text = text.mask(text.str.lower().isin(blanks) & ~text.isin(rule.get("values", [])))
    match rule["type"]:
        case "int" | "float" | "money":
            return _numbers(text, rule)
        case "date" | "datetime" if not rule.get("zoned"):
            layout = "%Y-%m-%d" if rule["type"] == "date" else "%Y-%m-%d %H:%M:%S"
            moments = pd.to_datetime(text, format="mixed", errors="coerce", utc=True)
            text = moments.dt.strftime(layout).fillna(text)
        case "bool":
            text = text.str.lower().map(_BOOLEANS).fillna(text)
        case "choice" if "values" in rule:
            labels = {label.lower(): label for label in rule["values"]}
            near = {
                v: get_close_matches(v.lower(), labels, 1, 0.85) for v in text.dropna().unique()
            }
            text = text.map({v: labels[found[0]] for v, found in near.items() if found}).fillna(
                text
            )
    if rule.get("if_lost") == "mode" and text.notna().any():
        text = text.fillna(text.mode().iloc[0])
    return text


def _numbers(text: "pd.Series[str]", rule: Rule) -> "pd.Series[str]":
    values = pd.to_numeric(text.str.replace(r"[$€£,]", "", regex=True), errors="coerce")
    outside = values.notna() & ~values.between(rule.get("min", -1e300), rule.get("max", 1e300))
    values = values.mask(outside)
    lost = text.isna() | outside
    if (policy := rule.get("if_lost")) in ("median", "mean"):
        values = values.mask(lost, values.agg(policy))
    written = values.dropna().map(lambda value: f"{value:.{rule.get('decimals', 0)}f}")
    # A cell that was a right number already keeps its own digits, which a float may not hold.
    rewritten = written.reindex(text.index).mask(pd.to_numeric(text, errors="coerce") == values)
    result: pd.Series[str] = rewritten.astype("str").fillna(text.mask(outside) if policy else text)
    return result
