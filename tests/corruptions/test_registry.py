"""What must hold for every corruption, whoever wrote it."""

from dataclasses import replace

import pytest

import scrubgym
from scrubgym.core.agent import play
from scrubgym.corpus.corpus import Corpus
from scrubgym.corruptions.tables.base import table_corruptions
from scrubgym.generation.family import family_of
from scrubgym.tables.task import TableSeed
from tests.drawing import counted, input_of, order_of, people, recipe_of, rows_of
from tests.manual import code_blocks
from tests.tables.rules.recipes import with_only

KINDS = list(table_corruptions())
TABULAR = family_of("tabular")
EVERYTHING_UNSTATED = ["labels", "patterns", "case", "lookups", "formulas", "dates"]


def first_draw(kind, index, **task):
    """Before certification, so that a corruption cannot hide behind redraws."""
    order = order_of(recipe_of(with_only(kind, 0.08, **task)), index)
    seed = TABULAR.draw_seed(order)
    return seed, TABULAR.corrupt(order, seed, order.stream("test"))


def test_there_are_at_least_24_kinds_and_each_says_what_it_is():
    assert len(KINDS) >= 24
    assert all(kind.summary() and kind.witness for kind in table_corruptions().values())


@pytest.mark.parametrize("kind", KINDS)
def test_the_ledger_is_the_real_difference(kind):
    for index in range(3):
        seed, bundle = first_draw(kind, index)
        faults = list(bundle.private.ledger.faults())
        added = {str(fault.place) for fault in faults if fault.at is None}
        records = [row for row in input_of(bundle) if row["_row"] not in added]
        difference = {
            (int(dirty["_row"]), name, value, dirty[name])
            for clean, dirty in zip(rows_of(seed.files["seed.csv"]), records, strict=True)
            for name, value in clean.items()
            if dirty[name] != value
        }
        assert faults
        assert {fault.kind for fault in faults} == {kind}
        assert difference == {(f.place, f.at, f.clean or "", f.dirty or "") for f in faults if f.at}
        assert counted(bundle, input_of(bundle)).wrong_before == len(faults)


@pytest.mark.slow
@pytest.mark.parametrize("unstated", [[], EVERYTHING_UNSTATED], ids=["stated", "unstated"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_solver_undoes_it_with_a_suitable_operation(kind, unstated):
    for index in range(3):
        _, bundle = first_draw(kind, index, unstated=unstated)
        played = play(TABULAR.environment, TABULAR.reference, bundle.task)
        mends = {action.action_type for action in played.actions} - {"inspect", "submit"}
        assert counted(bundle, played.output).score == 1
        assert played.actions[0].action_type == "inspect"
        assert mends <= {
            name for entry in bundle.private.ledger.entries for name in entry.operations
        }


def test_the_solver_changes_nothing_in_a_clean_table():
    seed, bundle = first_draw("blank", 0, unstated=EVERYTHING_UNSTATED)
    clean = replace(bundle.task, files={"input.csv": TableSeed.opened(seed).table.to_csv()})
    played = play(TABULAR.environment, TABULAR.reference, clean)
    assert [action.action_type for action in played.actions] == ["submit"]


def test_another_package_adds_a_corruption_through_an_entry_point(cli, tmp_path):
    """The module is the example in the manual."""
    (tmp_path / "quoted.py").write_text(code_blocks("docs/corruptions.md", "python")[0])
    (info := tmp_path / "quoted-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: quoted\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[scrubgym.corruptions]\nquoted = quoted\n")
    plugged_in = {"PYTHONPATH": str(tmp_path)}

    def build(name, text, env):
        (tmp_path / f"{name}.yaml").write_text(text, "utf-8")
        cli("build", f"{name}.yaml", "--out", name, "--seed", 1, cwd=tmp_path, env=env)
        return Corpus.open(tmp_path / name).manifest

    recipe = people(difficulty="hard", count=6)
    assert (
        "quoted_label" in build("asked", recipe + "plugins: [quoted_label]", plugged_in).corruptions
    )
    assert "quoted_label" not in build("unasked", recipe, plugged_in).corruptions

    # Whoever grades needs no plug-in.
    cli("run", "asked", "--agent", "reference", "--out", "outputs", cwd=tmp_path, env=plugged_in)
    assert scrubgym.grade(tmp_path / "asked", tmp_path / "outputs").score == 1
