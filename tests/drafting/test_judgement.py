"""What a person would object to in a draft, though the rows allow it."""

import pytest

from scrubgym.drafting.tables import MIN_ROWS, MIN_ROWS_IN_SPLITS
from tests.drafts import drafted, write_csv
from tests.manual import page


@pytest.fixture
def draft(tmp_path):
    def draft(columns, name="flights", others=(), **options):
        rows = zip(*columns.values(), strict=True)
        return drafted(write_csv(tmp_path / f"{name}.csv", columns, rows), *others, **options)

    return draft


def cycle(values, rows=120):
    return [values[(n * n + n // 7) % len(values)] for n in range(rows)]


def ids(rows=120):
    return [f"R{n:03}" for n in range(rows)]


def test_only_amounts_and_plain_labels_are_filled_with_a_typical_value(draft):
    columns = {
        "id": ids(),
        "flight": [n * 37 % 900 for n in range(120)],
        "month": cycle(range(1, 13)),
        "built": cycle(range(1990, 2013)),
        "departs": [n * 7 % 24 * 100 + n * 13 % 60 for n in range(120)],
        "lat": [f"{40 + n * 17 % 101 / 100:.2f}" for n in range(120)],
        "origin": cycle(["EWR", "JFK", "LGA"]),
        "area": ["America/Chicago", "Europe/Oslo"] * 60,
        "air_time": [n * 31 % 400 for n in range(120)],
        "price_per_hour": [n * 11 % 97 for n in range(120)],
        "cabin": cycle(["economy", "business", "first", "economy", "premium"]),
    }
    policies = {c.name: c.if_lost for c in draft(columns).rules().columns if c.if_lost}
    assert policies == {"air_time": "median", "price_per_hour": "median", "cabin": "mode"}
    assert "if_lost" not in draft(columns, impute=False).draft.text


def with_na(cells, *rows):
    return ["NA" if row in rows else cell for row, cell in enumerate(cells)]


def test_na_is_empty_in_every_column_however_rare_it_is_in_each(draft):
    found = draft(
        {
            "id": ids(),
            "delay": with_na(range(120), 3),
            "tail": with_na([f"N{n * 7:03}UA" for n in range(120)], 4),
            "cabin": with_na(cycle(["economy", "business"]), 5),
        }
    )
    assert len(found.rows()) == 120
    assert [found.rows()[row][row - 2] for row in (3, 4, 5)] == ["", "", ""]
    assert "'NA' is read as empty, in 'delay', 'tail' and 'cabin'" in found.notes


def test_na_among_codes_is_a_code_unless_the_file_writes_empty_cells_so(draft):
    columns = {"id": ids(), "region": ["NA", "EU", "AF"] * 40, "sales": list(range(120))}
    assert draft(columns).rules()["region"].values == ("NA", "EU", "AF")
    found = draft(columns | {"sales": with_na(range(120), *range(20))})
    assert found.rules()["region"].values == ("EU", "AF")
    assert "in 'region', 'NA' could be a code" in found.notes


@pytest.mark.parametrize(
    ("common", "rare", "is_label"),
    [
        (["Oslo"], "Olso", False),
        (["yes"], "yse", False),
        (["USA"], "U.S.A.", False),
        (["delivered"], "delivrd", False),
        (["Oslo"], "Bern", True),
        (["LAX", "LAS"], "LEX", True),
    ],
)
def test_a_label_seen_once_beside_a_near_twin_is_a_typo(draft, common, rare, is_label):
    cells = [*common * 99, rare]
    found = draft({"id": ids(len(cells)), "place": cells})
    assert (rare in found.rules()["place"].values) == is_label


def test_no_lookup_comes_from_free_text(draft):
    texts = ["Left at the door", "Nobody was in", "Sent back", "Signed for"] * 30
    columns = {"id": ids(), "status": ["done", "open", "open", "done"] * 30}
    assert draft(columns | {"comment": texts}).relations() == []
    assert len(draft(columns | {"outcome": texts}).relations()) == 1


def planes(tmp_path, rows):
    table = [[f"N{n:03}", n * 7 % 90] for n in range(rows)]
    return [write_csv(tmp_path / "planes.csv", ["tailnum", "seats"], table)]


def test_a_reference_that_nearly_holds_gets_a_note_and_costs_no_row(draft, tmp_path):
    columns = {"id": ids(100), "tailnum": [f"N{n:03}" for n in range(100)]}
    found = draft(columns, others=planes(tmp_path, 84))
    note = "`tailnum` refers to `tailnum` in planes.csv: in 84 of 100 rows (84%)"
    assert (found.relations("flights"), len(found.rows("flights"))) == ([], 100)
    assert note in found.notes
    assert "# Note: it nearly holds" in found.draft.text


def test_rows_are_kept_when_their_parent_lacks_a_key_that_many_of_them_use(draft, tmp_path):
    columns = {"id": ids(200), "tailnum": [f"N{n % 60:03}" for n in range(190)] + ["N999"] * 10}
    found = draft(columns, others=planes(tmp_path, 60))
    assert len(found.rows("flights")) == 200
    assert "in 190 of 200 rows (95%)" in found.notes


def test_a_parent_of_which_few_rows_are_used_is_shared_by_the_splits(draft, tmp_path):
    columns = {"id": ids(200), "tailnum": cycle(["N001", "N002", "N003"], 200)}
    found = draft(columns, others=planes(tmp_path, 84))
    assert found.file.tables["planes"].shared
    assert "refers to just 3 of its rows" in found.notes


def test_the_messages_and_the_manual_agree_on_the_fewest_rows(draft, tmp_path):
    found = draft({"id": ids(200), "n": range(200)}, others=planes(tmp_path, 30))
    assert f"Tasks need {MIN_ROWS}, but {MIN_ROWS_IN_SPLITS} in a recipe with splits" in found.notes
    manual = " ".join(page("docs/own-data.md").split())
    assert f"{MIN_ROWS} distinct rows, or {MIN_ROWS_IN_SPLITS} in a recipe with" in manual
    assert draft({"id": ids(MIN_ROWS), "n": range(MIN_ROWS)}).recipe.entries
