import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

import scrubgym.recipes
from scrubgym.errors import ScrubgymError
from scrubgym.recipes.recipe import built_in_names, load_recipe
from scrubgym.recipes.schema import recipe_schema
from tests.manual import ROOT

SHOP = (ROOT / "examples" / "shop.yaml").read_text()
RECIPES = Path(scrubgym.recipes.__file__).parent


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (path := tmp_path / "shop.yaml").write_bytes(text.encode(encoding))
        return load_recipe(path)

    return load


def test_scalars_that_yaml_would_convert_stay_labels(load):
    customers = load(SHOP.replace("US]", "US, 007, on]").replace("USD}", "USD, 007: 1, on: null}"))
    rules = customers.entries[0].file.rules["customers"]
    assert rules["country"].values == ("DE", "FR", "NA", "NO", "US", "007", "on")
    assert rules["currency"].values == ("EUR", "NAD", "NOK", "USD", "1", "null")


def test_ranges_follow_from_formulas_and_date_order(load):
    orders = load(SHOP).entries[0].file.rules["orders"]
    assert (orders["total"].min, orders["total"].max) == (0.5, 4800)
    assert orders["placed"].min == "2020-01-01"


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("rows: 60", "rowz: 60", 7, "unknown key 'rowz'. Did you mean 'rows'?"),
        ("unique: true", "uniqe: true", 11, "Did you mean 'unique'?"),
        ("type: money, min", "type: mony, min", 23, "Did you mean 'money'?"),
        ("fake: email", "fake: emial", 11, "Did you mean 'email'?"),
        ("fake: name", "fake: date_of_birth", 10, "'date_of_birth' is not allowed"),
        ("      name: ", "      email: ", 11, "duplicate key 'email'; the first is on line 10"),
        ("min: 18", "min: 180", 14, "above max"),
        ("min: 18", "min: young", 14, "got 'young'"),
        ("min: 18, ", "", 14, "give `min` and `max`"),
        ("if_lost: median", "if_lost: median, nullable: 0.1", 14, "use `empty`"),
        ("2020-01-01", "01/02/2020", 15, "YYYY-MM-DD"),
        ("to: customers", "to: customer", 20, "Did you mean 'customers'?"),
        ("customers.joined", "customers.joind", 21, "Did you mean 'joined'?"),
        ("2026-06-30", "2024-01-01", 21, "as late as 2025-12-31"),
        ("[quantity, unit_price]", "[quantity, price]", 24, "Did you mean 'unit_price'?"),
        ("[quantity, unit_price]", "[quantity, total]", 24, "depends on itself"),
        ("money, product", "money, max: 100, product", 24, "0.50 to 4800.00"),
        (", US: USD", "", 13, "add 'US' to `map`"),
        ("fake: name", "pattern: '[^x]+'", 10, "list the characters"),
        ("fake: name", "pattern: '(a'", 10, "not a regular expression"),
        ("fake: name", "fake: name, locale: de_DR", 10, "Did you mean 'de_DE'?"),
        ("fake: name", "fake: {{name}}", 10, "no templating"),
        ("table: orders", "table: order", 30, "Did you mean 'orders'?"),
        ("difficulty: easy", "difficulty: eazy", 27, "Did you mean 'easy'?"),
        ("name: audit_orders", "name: ../orders", 28, "file name"),
        ("name: audit_orders", "name: tidy_customers", 28, "two tasks are called"),
        ("    env: tabular", "    env: tabulr", 29, "Did you mean 'tabular'?"),
        ("kind: date_format", "kind: date_fromat", 33, "Did you mean 'date_format'?"),
        ("at: placed", "at: plcaed", 33, "Did you mean 'placed'?"),
        ("at: placed", "at: placed, format: x", 33, "Did you mean 'formats'?"),
        ("rate: 0.2", "rate: 20", 33, "less than or equal to 1"),
        ("at: placed", "at: quantity", 33, "no witness in the column 'quantity'"),
        (
            "date_format, at: placed",
            "blank, at: placed",
            33,
            "It fits: quantity, unit_price, total",
        ),
        ("duplicate_row", "duplicate_row, at: total", 35, "adds whole rows"),
        ("duplicate_row", "boolean_spelling", 35, "no witness in 'orders'"),
        ("test: 0.2", "test: 0.3", 37, "add up to 1.1"),
        ("recipe: 1", "recipe: 2", 2, "reads format 1, not 2"),
        ("    rows: 200", "\trows: 200", 17, "Indent with spaces"),
        ("recipe: 1", "recipe:\u00a01", 3, "no-break space"),
    ],
)
def test_a_mistake_gives_the_file_the_line_and_the_way_out(load, old, new, line, message):
    assert old in SHOP
    with pytest.raises(ScrubgymError) as error:
        load(SHOP.replace(old, new, 1))
    assert f"shop.yaml:{line}: " in str(error.value)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "starts with `recipe: 1`"),
        ("a: " + "[" * 50 + "]" * 50, "40 levels deep"),
        ("a: " + "[" * 100_000, "nest"),
        ("a: &a [*a]", "aliases expand"),
        ("".join(f"k{n}: &a{n} [{f'*a{n - 1}, ' * 9 * bool(n)}x]\n" for n in range(9)), "aliases"),
        ("#" * 2_000_000, "1 MB at most"),
    ],
    ids=["empty", "deep", "bottomless", "circular", "expanding", "large"],
)
def test_what_is_past_a_limit_is_refused(load, text, message):
    with pytest.raises(ScrubgymError, match=message):
        load(text)


def test_a_python_tag_runs_nothing(load, tmp_path):
    tagged = f"name: !!python/object/apply:os.mkdir [{tmp_path / 'made'}]"
    with pytest.raises(ScrubgymError, match="valid string"):
        load(SHOP.replace("name: shop", tagged))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_saved_on_windows_is_the_same_recipe(load, encoding):
    assert load(SHOP.replace("\n", "\r\n"), encoding).fingerprint == load(SHOP).fingerprint


def test_the_fingerprint_follows_the_rules_and_not_the_comments(load):
    assert load(SHOP + "# a remark\n").fingerprint == load(SHOP).fingerprint
    assert load(SHOP.replace("max: 90", "max: 91")).fingerprint != load(SHOP).fingerprint


def test_an_unknown_recipe_gets_a_suggestion():
    with pytest.raises(ScrubgymError, match="Did you mean 'tabular'"):
        load_recipe("tabluar")


def test_the_shipped_schema_is_current():
    assert (RECIPES / "recipe.schema.json").read_text("utf-8") == recipe_schema(), (
        "run `make schema`"
    )


class EditorLoader(yaml.SafeLoader):
    """Dates stay text, as in the YAML 1.2 that editors parse."""


EditorLoader.add_constructor("tag:yaml.org,2002:timestamp", EditorLoader.construct_scalar)


def test_an_editor_accepts_our_recipes_and_flags_a_typo():
    validator = jsonschema.Draft202012Validator(json.loads(recipe_schema()))
    texts = [(RECIPES / "builtin" / f"{name}.yaml").read_text("utf-8") for name in built_in_names()]
    for text in [re.sub(r"\bNO\b", "'NO'", SHOP), *texts]:
        validator.validate(yaml.load(text, EditorLoader))
    assert not validator.is_valid(yaml.load(SHOP.replace("rows:", "rowz:"), EditorLoader))
