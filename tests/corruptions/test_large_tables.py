"""Past 2,000 rows, faults are placed and spelt in bulk."""

import re
from collections import Counter

import numpy as np

from scrubgym.corruptions.tables.losses import may_be_restored, restoring_factors
from scrubgym.tables.columns import Column
from tests.drawing import drawn, people, rows_of

ROWS = 2500


def faults_of(**corruption):
    bundle = drawn(people(rows=ROWS, max_steps=60, corruptions=[corruption]))
    dirty = rows_of(bundle.task.files["input.csv"])
    answer = rows_of(bundle.private.files["answer.csv"])
    at = corruption["at"]
    changed = {int(d["_row"]): d[at] for d, a in zip(dirty, answer, strict=True) if d != a}
    assert changed == {fault.place: fault.dirty for fault in bundle.private.ledger.faults()}
    return changed


def test_typos_are_injected_at_their_rate_all_over_the_table_in_many_spellings():
    typos = faults_of(kind="keyboard_typo", at="team", rate=0.2)
    assert len(typos) == 500
    assert min(Counter((row - 1) // 500 for row in typos).values()) > 70
    assert len(set(typos.values())) > 50


def test_a_fault_that_few_rows_can_take_is_looked_for_in_the_whole_table():
    assert len(faults_of(kind="html_entities", at="team", rate=0.2)) == 500


def test_outliers_are_out_of_range_with_the_columns_decimals():
    outliers = faults_of(kind="outlier", at="height", rate=0.1).values()
    assert len(outliers) == 250
    assert all(re.fullmatch(r"\d+", value) and int(value) > 210 for value in outliers)


def test_the_float_filter_for_wrong_scales_agrees_with_exact_arithmetic():
    column = Column("c", "float", min=1, max=5, decimals=2)
    texts = [f"{hundredths / 100:.2f}" for hundredths in range(1, 6000, 3)]
    exact = [column.admits(text) or bool(restoring_factors(text, column)) for text in texts]
    assert may_be_restored(np.array(texts, float), column).tolist() == exact
