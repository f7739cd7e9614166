"""The goal in which a program is handed in, and run in the sandbox on hidden exports."""

import pytest

from scrubgym.errors import UnreadableError
from tests.warehouses import FAMILY, drawn

pytestmark = pytest.mark.usefixtures("bubblewrap")


@pytest.fixture(scope="module")
def bundle(bubblewrap):
    """Drawing it runs the reference solver in the sandbox, where scrubgym is not installed."""
    return drawn("businesses: subscriptions, level: 2, goal: write_cleaner")


def count(bundle, program):
    return FAMILY.count(bundle.task, bundle.private, program.encode())


def test_the_hidden_exports_are_in_the_private_half_alone(bundle):
    assert {name.split("/")[0] for name in bundle.task.files} == {"examples"}
    assert FAMILY.suffix_for(bundle.task) == ".py"
    hidden = {data for name, data in bundle.private.files.items() if name.endswith("charges.csv")}
    assert len(hidden) == 2
    assert not hidden & set(bundle.task.files.values())


def test_the_brief_names_every_kind_that_is_hidden(bundle):
    for kind in bundle.private.ledger.kinds:
        assert FAMILY.corruptions()[kind].summary() in bundle.task.brief


def test_replaying_a_visible_answer_earns_nothing(bundle):
    assert FAMILY.attempt(FAMILY.agent("replay"), bundle.task, bundle.private).score == 0


def test_a_program_that_fails_on_one_export_loses_that_export_alone(bundle):
    files = bundle.private.files
    size, answer = len(files["hidden/1/charges.csv"]), files["hidden/1/answer.zip"]
    program = f"import os\nassert os.path.getsize('charges.csv') == {size}\n"
    assert count(bundle, f"{program}open('output.zip', 'wb').write({answer!r})").score == 0.5


@pytest.mark.parametrize(
    ("program", "reason"),
    [("import shutil; shutil.copy('answer.zip', 'output.zip')", "No such file"), ("", "wrote no")],
)
def test_a_program_cannot_read_the_answer_and_is_told_why_it_failed(bundle, program, reason):
    with pytest.raises(UnreadableError, match=reason):
        count(bundle, program)
