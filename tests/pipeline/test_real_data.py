"""Public data sets, from the file to an audited corpus."""

import sqlite3
from contextlib import closing

import pytest

import scrubgym
from scrubgym.generation.certification import draw_task
from scrubgym.generation.plan import TaskPlan
from scrubgym.recipes.recipe import load_recipe
from tests.drafts import drafted

RELATIONS = {
    "tables/bechdel_movies.csv": ["`clean_test` follows from `test`"],
    "tables/birdstrikes.csv": [
        "`Cost Total $` = `Cost Other` + `Cost Repair`",
        "`Origin State` follows from `Airport Name`",
    ],
    "tables/college_majors.csv": ["`Total` = `Men` + `Women`"],
    "tables/country_codes.csv": ["`Region Name` follows from"],
    "tables/seattle_weather.csv": ["The key is `date`"],
    "tables/zipcodes.csv": ["The key is `zip_code`"],
    "sqlite/chinook.sqlite": ["`UnitPrice` is the `UnitPrice` of the row of `Track`"],
    "sqlite/northwind.sqlite": ["`ShippedDate` is not before `OrderDate`"],
}


@pytest.mark.parametrize("name", RELATIONS)
def test_a_file_is_drafted_built_and_audited_unedited(shared, tmp_path, name):
    # The build tries every task, so the draft's own trials are spared where they refuse none.
    # Zip codes and coordinates are never imputed, which leaves too few faults for an easy task.
    draft = scrubgym.draft if "zipcodes" in name else drafted
    draft(shared / "data" / name, out=(recipe := tmp_path / "recipe.yaml"))
    tables = load_recipe(recipe).entries[0].file.rules.values()
    found = [rule.describe() for rules in tables for rule in rules.relations]
    found += [f"The key is `{column}`" for rules in tables for column in rules.key]
    assert [r for r in RELATIONS[name] if not any(rule.startswith(r) for rule in found)] == []
    manifest = scrubgym.build(recipe, tmp_path / "corpus", seed=1, count=1)
    assert sum(usage.tasks > 0 for usage in manifest.corruptions.values()) >= 6
    assert scrubgym.audit(tmp_path / "corpus").problems == []


def test_birdstrikes_has_no_key_eight_copies_and_nothing_personal(shared, tmp_path):
    found = drafted(shared / "data/tables/birdstrikes.csv", out=tmp_path / "recipe.yaml")
    assert found.rules().key == ()
    assert found.draft.dirt.count("no row repeats an earlier one") == 8
    assert "None" in found.rules()["Effect Amount of damage"].values
    assert "fake:" not in found.draft.text


def test_no_name_phone_or_address_of_northwind_is_left(shared, tmp_path):
    found = drafted(source := shared / "data/sqlite/northwind.sqlite", out=tmp_path / "r.yaml")
    left = found.draft.text + found.draft.dirt
    left += "".join(found.usable(name).to_csv().decode() for name in found.file.tables)
    with closing(sqlite3.connect(f"{source.as_uri()}?immutable=1", uri=True)) as db:
        real = db.execute(
            "SELECT FirstName || ',', LastName, HomePhone, Address FROM Employees UNION "
            "SELECT ContactName, Fax, Phone, Address FROM Customers UNION "
            "SELECT ContactName, Fax, Phone, Address FROM Suppliers"
        ).fetchall()
    assert [value for row in real for value in row if value and value in left] == []


@pytest.mark.parametrize(("name", "wrong"), [("hospital", 509), ("beers", 4362)])
def test_a_published_pair_has_its_wrong_cells(shared, tmp_path, name, wrong):
    files = [shared / "data/pairs" / name / f"{side}.csv" for side in ("dirty", "clean")]
    recipe = load_recipe(scrubgym.draft(files, tmp_path / "pair.yaml", pair=True, whole=True))
    bundle = draw_task(TaskPlan.of(recipe, recipe.entries[0], 0, "test", 1))
    assert len(list(bundle.private.ledger.faults())) == wrong
