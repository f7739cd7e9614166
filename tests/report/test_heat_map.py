"""What counts as a fixed fault, on the stored corpus."""

from dataclasses import replace

import pytest

from scrubgym.core.ledger import Ledger, LedgerEntry
from scrubgym.generation.family import family_of
from scrubgym.pipeline.grading import grade_outputs
from tests import drawing
from tests.report.agents import CORPUS

BUNDLES = [bundle for shard in CORPUS.manifest.shards for bundle in CORPUS.bundles(shard)]


def counted(bundle, output):
    return family_of(bundle.task.env).count(bundle.task, bundle.private, output)


def answer_of(bundle):
    return bundle.private.files[family_of(bundle.task.env).answer_name]


@pytest.mark.parametrize("output", [None, b"\xff{"])
def test_a_missing_or_unreadable_output_fixes_none_of_the_units(output):
    for bundle, result in zip(BUNDLES, grade_outputs(BUNDLES, lambda _: output), strict=True):
        whole = counted(bundle, answer_of(bundle)).by_kind(bundle.private.ledger)
        assert whole
        assert {kind: (n.fixed, n.of) for kind, n in result.by_kind.items()} == {
            kind: (0, n.of) for kind, n in whole.items()
        }


@pytest.mark.parametrize("bundle", BUNDLES, ids=lambda bundle: bundle.task.name)
def test_doing_nothing_or_keeping_nothing_fixes_nothing(bundle):
    task = bundle.task
    lazy = {"tabular": "header_only", "sqlite": "unchanged"}.get(task.env)
    tally = counted(bundle, family_of(task.env).agent(lazy).solve(task) if lazy else b"{}")
    assert tally.fixed == 0
    assert {n.fixed for n in tally.by_kind(bundle.private.ledger).values()} == {0}


def test_a_syntax_fault_is_not_fixed_by_spoiling_its_value():
    bundle = next(bundle for bundle in BUNDLES if bundle.task.env == "json")
    entries = [
        LedgerEntry(kind, "syntax", "restore", (), (place,), (None,), (None,))
        for kind, place in {"python_literal": "$.a", "bare_key": "$.b", "code_fence": "$"}.items()
    ]
    family, ledger = family_of("json"), Ledger(tuple(entries))
    files = {family.answer_name: b'{"a": true, "b": 1}'}
    private = replace(bundle.private, ledger=ledger, files=files)
    by_kind = family.count(bundle.task, private, b'{"a": "True", "b": 1}').by_kind(ledger)
    assert {kind: n.fixed for kind, n in by_kind.items()} == {
        "python_literal": 0,
        "bare_key": 1,
        "code_fence": 1,
    }


@pytest.mark.parametrize(
    ("kind", "dropped", "fixed"),
    [
        ("conflicting_duplicate", {"copies"}, True),
        ("conflicting_duplicate", {"originals"}, False),
        ("duplicate_row", {"originals"}, True),
        ("duplicate_row", {"copies", "originals"}, False),
    ],
)
def test_a_duplicate_is_fixed_only_if_a_right_copy_stays(kind, dropped, fixed):
    bundle = drawing.with_faults({"kind": kind})
    (entry,) = bundle.private.ledger.entries
    ids = {"copies": entry.places, "originals": entry.clean}
    gone = {str(id) for which in dropped for id in ids[which]}
    rows = [row for row in drawing.input_of(bundle) if row["_row"] not in gone]
    units = drawing.counted(bundle, rows).by_kind(bundle.private.ledger)[kind]
    assert (units.fixed, units.of) == (fixed * len(entry.places), len(entry.places))
