"""A suite that plain Great Expectations can run on the first table of events."""

from typing import Any

from scrubgym.core.bundle import Expectation, Private, Task
from scrubgym.envs.warehouse.task import Terms
from scrubgym.events.export import SCHEMA_FILE, table_file
from scrubgym.events.schema import Schema
from scrubgym.expectations.alignment import SAME_AS_ANSWER


def plain_suite(task: Task, private: Private) -> dict[str, Any]:
    """What the data dictionary says of each cell. The dirty table meets it too, by design."""
    table = Schema.from_json(task.files[Terms.of(task.rules).exports[0] + SCHEMA_FILE]).tables[0]
    rules = [
        Expectation("expect_column_values_to_be_unique", {"column": table.id}, "ids are unique")
    ]
    for label in table.labels:
        arguments: dict[str, Any] = {"column": label.name, "value_set": list(label.values)}
        rules.append(
            Expectation(
                "expect_column_values_to_be_in_set", arguments, f"`{label.name}` is a known code"
            )
        )
    for amount in (a for a in table.inputs if (a.min, a.max) != (None, None)):
        arguments = {"column": amount.name, "min_value": amount.min, "max_value": amount.max}
        rules.append(
            Expectation(
                "expect_column_values_to_be_between", arguments, f"`{amount.name}` is in range"
            )
        )
    rules += [rule for rule in private.suite if rule.type != SAME_AS_ANSWER]
    reading = {
        "dtype": dict.fromkeys(table.label, "str"),
        "keep_default_na": False,
        "na_values": [""],
    }
    return {
        "expectations": [vars(rule) for rule in rules],
        "meta": {
            "table": table_file(table.name),
            "read_csv": reading,
            "left_out": ["the controls"],
        },
    }
