"""Well-formed actions, sensible or not."""

PARAMS = {
    "fix_missing_values": [
        *({"strategy": s} for s in ("mean", "median", "mode", "drop", "rule", "empty", "nonsense")),
        {"value": 3},
        {"value": "a\rb", "tokens": ["true", "None"]},
    ],
    "remove_outliers": [
        {"method": method, "action": action, "threshold": 0.5}
        for method in ("iqr", "zscore", "range")
        for action in ("drop", "blank", "clip", "fill")
    ],
    "standardize": [{"method": "minmax"}, {"method": "zscore"}],
    "deduplicate": [{"key": ["absent"]}],
    "remove_duplicates": [],
    "correct_types": [{"to": "bool"}, {"to": "number", "decimal": ","}],
    "fill_dates": [{"serials": True}, {"format": "%d/%m/%Y"}, {"format": "%Q"}],
    "handle_categories": [
        {"encoding": "label"},
        {"encoding": "one_hot"},
        {"mapping": {"true": ""}},
    ],
    "trim_strings": [{"case": "upper"}, {"case": "title"}],
    "correct_values": [
        {"pattern": ".", "replacement": "é"},
        {"pattern": "^.*$"},
        {"formula": "1 / 0"},
        {"formula": "1e99 * 1e99 * 1e99"},
        {"formula": "7", "rows": [1, 2]},
        {"drop_rows": [1, 2, 3]},
        {"drop_rows": list(range(1, 61))},
        {"cells": [{"_row": 4, "value": None}]},
        {"lookup": {"of": "absent", "map": {}}},
    ],
    "inspect": [{"view": view} for view in ("rows", "values", "shapes", "problems")]
    + [{"page": 99}],
    "undo": [],
}


def random_action(rng, observation):
    action_type = rng.choice([*PARAMS, "undo", "undo"])
    params = rng.choice([None, *PARAMS[action_type]])
    names = [column.name for column in observation.column_info]
    if action_type == "deduplicate" and rng.random() < 0.5:
        params = {"key": [rng.choice(names)]}
    if action_type == "correct_values" and rng.random() < 0.2:
        params = {"swap_with": rng.choice(names)}
    return {
        "action_type": action_type,
        "column_index": rng.randrange(-1, len(names) + 1),
        "params": params,
        "confidence": rng.choice([None, rng.random()]),
    }
