"""`draft --contract` takes its rules from a dbt schema, a suite or a Frictionless schema."""

import json
from datetime import date, timedelta

import pytest

import scrubgym
from scrubgym.drafting.contracts.expressions import clause_from, condition_from
from tests.drafts import drafted, write_csv

HEADER = ["id", "customer_id", "status", "placed", "shipped", "net", "tax", "gross", "zip"]


def orders():
    rows = []
    for n in range(60):
        placed, status = date(2024, 1, 1) + timedelta(n * 7 % 50), ["open", "sent", "sent"][n % 3]
        shipped = placed + timedelta(n % 4) if status == "sent" else ""
        net, tax = 10 + n * 13 % 47, n * 5 % 9
        rows.append([n, n * 7 % 25, status, placed, shipped, net, tax, net + tax, 10000 + n * 37])
    return rows


@pytest.fixture
def draft(tmp_path):
    def draft(contract, rows=None, name="orders", header=HEADER, others=(), **options):
        path = tmp_path / ("schema.yml" if isinstance(contract, str) else "contract.json")
        path.write_text(contract if isinstance(contract, str) else json.dumps(contract))
        source = write_csv(tmp_path / f"{name}.csv", header, rows or orders())
        return drafted(source, *others, contracts=[path], **options)

    return draft


@pytest.fixture
def buyers(tmp_path):
    return [write_csv(tmp_path / "buyers.csv", ["nr", "tier"], [[n, n % 4] for n in range(25)])]


DBT = """
version: 2
x-required: &required {data_tests: [not_null]}
models:
  - name: buyers
    columns:
      - {name: nr, tests: [unique]}
  - name: orders
    data_tests:
      - dbt_utils.expression_is_true: {arguments: {expression: "gross = net + tax"}}
      - dbt_utils.expression_is_true: {expression: "shipped >= placed"}
      - dbt_utils.recency: {datepart: day, field: placed, interval: 1, values: {a: b}}
    columns:
      - {name: ID, constraints: [{type: primary_key}]}
      - name: customer_id
        tests:
          - relationships: {to: "ref('buyers')", field: nr}
      - name: status
        tests:
          - accepted_values: {values: [open, sent, NO]}
          - unique: {config: {enabled: false}}
      - name: shipped
        tests:
          - not_null: {config: {where: "status = 'sent'"}}
      - name: net
        tests:
          - dbt_utils.accepted_range: {min_value: 0, max_value: 100, inclusive: false}
      - {name: tax, <<: *required}
      - name: zip
        data_type: varchar(5)
        tests:
          - dbt_expectations.expect_column_values_to_match_regex: {regex: "^[0-9]{5}$"}
"""


def test_a_dbt_schema_gives_its_rules_and_what_is_left_over_is_listed(draft, buyers):
    found = draft(DBT, others=buyers)
    rules = found.rules("orders")
    assert (rules.key, rules["status"].values) == (("id",), ("open", "sent", "NO"))
    assert (rules["net"].min, rules["net"].max) == (1, 99)
    assert (rules["zip"].type, rules["zip"].pattern) == ("text", "[0-9]{5}")
    assert [(r.table, r.key) for r in rules.references] == [("buyers", "nr")]
    assert {
        "`gross` = `net` + `tax`",
        "`shipped` is not before `placed`",
        'Where `status` is "sent", `shipped` is required',
    } <= set(found.relations("orders"))
    assert len(found.rows("orders")) == 60
    assert "Carried over 11 of the contract's 12 rules." in found.notes
    assert "Not carried over: dbt_utils.recency in orders.csv" in found.notes
    assert "# Not carried over: dbt_utils.recency" in found.draft.text


def test_rows_that_break_the_contract_are_named_and_left_out(draft, buyers):
    rows = orders()
    rows[3][2], rows[4][4], rows[6][1], rows[7][6], rows[9][0] = "lost", "", 77, "", 8
    found = draft(DBT, rows, others=buyers)
    for clause, line in [
        ("accepted_values on 'status'", 5),
        ("not_null on 'shipped'", 6),
        ("relationships on 'customer_id'", 8),
        ("not_null on 'tax'", 9),
        ("primary_key on 'id'", 11),
    ]:
        assert f"breaks the contract's {clause} in 1 of 60 rows (line {line})." in found.notes
    assert len(found.rows("orders")) == 54


def suite(*expectations):
    entries = [{"type": f"expect_{kind}", "kwargs": kwargs} for kind, kwargs in expectations]
    return {"name": "warning", "expectations": entries}


def between(column, **kwargs):
    return "column_values_to_be_between", {"column": column, **kwargs}


def test_a_suite_finds_its_table_by_its_columns(draft, buyers):
    when = {
        "type": "comparison",
        "column": {"name": "status"},
        "operator": "==",
        "parameter": "open",
    }
    found = draft(
        suite(
            between("net", min_value=0.5),
            between("placed", min_value="2023-01-01T00:00:00", max_value="2025-01-01"),
            ("column_values_to_be_null", {"column": "shipped", "row_condition": when}),
            ("table_columns_to_match_set", {"column_set": HEADER[:-1]}),
        ),
        others=buyers,
    )
    rules = found.rules("orders")
    assert (rules["net"].min, rules["net"].max, rules["placed"].max) == (1, 56, "2025-01-01")
    assert 'Where `status` is "open", `shipped` is left empty' in found.relations("orders")
    assert "which does not list 'zip'" in found.notes


@pytest.mark.parametrize(
    ("expectation", "reason"),
    [
        (between("net", min_value=1000), "the data breaks it in 60 of 60 rows"),
        (between("net", max_value={"$PARAMETER": "limit"}), "is set only when it runs"),
        (between("net", max_value="high"), "its bound 'high' is not a number"),
        (between("net", max_value=[1, 2]), "its `max_value` is not a plain value"),
        (between("status", max_value=3), "neither numbers nor dates"),
        (between("net", max_value=99, row_condition="tax > net"), "not a simple comparison"),
        (between("weight", max_value=99), "the data has no column 'weight'"),
        (("column_mean_to_be_between", {"column": "net"}), "a recipe has no such rule"),
        (("column_values_to_match_regex", {"column": "zip", "regex": "("}), "a recipe refuses it"),
    ],
)
def test_a_rule_that_cannot_be_carried_over_says_why_and_costs_no_row(draft, expectation, reason):
    found = draft(suite(expectation, ("column_values_to_be_unique", {"column": "id"})))
    assert "Carried over 1 of the contract's 2 rules." in found.notes
    assert reason in found.notes
    assert len(found.rows()) == 60


def test_a_table_schema_settles_types_formats_and_empty_cells(draft):
    rows = [
        [n, f"0{n % 9 + 1}/02/2024", f"{n},250", ["ja", "nein"][n % 2], n or "./."]
        for n in range(30)
    ]
    fields = [
        {"name": "code", "type": "string", "constraints": {"maxLength": 2}},
        {"name": "day", "type": "date", "format": "%d/%m/%Y"},
        {"name": "kg", "type": "number", "decimalChar": ","},
        {"name": "paid", "type": "boolean", "trueValues": ["ja"], "falseValues": ["nein"]},
        {"name": "n", "type": "integer", "constraints": {"exclusiveMaximum": 50}},
    ]
    schema = {"fields": fields, "missingValues": ["", "./."], "primaryKey": "code"}
    found = draft(schema, rows, header=[field["name"] for field in fields])
    assert found.rows()[:2] == [
        ["0", "2024-02-01", "0.250", "true", ""],
        ["1", "2024-02-02", "1.250", "false", "1"],
    ]
    assert (found.rules().key, found.rules()["code"].type) == (("code",), "text")
    assert found.rules()["n"].max == 49
    assert "Not carried" not in found.notes


def test_a_package_names_its_files_and_never_leaves_its_folder(draft, tmp_path):
    fields = [{"name": "net", "type": "integer", "constraints": {"maximum": 500}}]
    (tmp_path / "sales.json").write_text(json.dumps({"fields": fields}))
    resource = {"name": "sales", "path": "data/orders.csv", "schema": "sales.json"}
    assert draft({"resources": [resource]}).rules()["net"].max == 500
    with pytest.raises(scrubgym.ScrubgymError, match="outside its folder"):
        draft({"resources": [resource | {"schema": "../sales.json"}]})


STAGING = """
models:
  - name: stg_orders
    columns:
      - {name: order_id, tests: [unique, not_null]}
      - {name: status, tests: [{accepted_values: {values: [open, sent, returned]}}]}
"""


def test_names_that_differ_are_reported_with_the_mapping_that_joins_them(draft):
    advice = "--map stg_orders=raw_orders --map stg_orders.order_id=id"
    with pytest.raises(scrubgym.ScrubgymError, match=advice):
        draft(STAGING, name="raw_orders")
    mapping = {"stg_orders": "raw_orders"}
    partly = draft(STAGING, name="raw_orders", mapping=mapping)
    assert "names the column 'order_id', which raw_orders.csv lacks" in partly.notes
    found = draft(STAGING, name="raw_orders", mapping=mapping | {"stg_orders.order_id": "id"})
    assert found.notes.startswith("Carried over 3 of the contract's 3 rules.")
    assert "returned" in found.rules()["status"].values


@pytest.mark.parametrize(
    ("contract", "mapping", "reason"),
    [
        ("version: 2\n", {}, "states no rule for any table"),
        ("models: [{columns: []}]", {}, "is not a valid contract: models.0.name"),
        ("models: [", {}, "schema.yml:.*this is not YAML"),
        ("name: shop\nconfig-version: 2\n", {}, "a dbt project's settings"),
        ({"expectations": [{}]}, {}, "is not a valid contract"),
        (STAGING, {"stg_order": "orders"}, "Did you mean 'stg_orders'"),
        (STAGING, {"stg_orders": "order"}, "the data has no table 'order'"),
        (STAGING, {"stg_orders": "orders", "stg_orders.order_id": "no"}, "has no column 'no'"),
    ],
)
def test_a_mistake_is_named(draft, contract, mapping, reason):
    with pytest.raises(scrubgym.ScrubgymError, match=reason):
        draft(contract, mapping=mapping)


@pytest.mark.slow
def test_the_command_takes_a_contract_a_mapping_and_no_impute(cli, tmp_path):
    (tmp_path / "schema.yml").write_text(STAGING)
    write_csv(tmp_path / "raw.csv", HEADER, orders())
    options = "--contract schema.yml --map stg_orders=raw --map order_id=id --no-impute --whole"
    done = cli("draft", "raw.csv", *options.split(), "--out", "r.yaml", cwd=tmp_path)
    assert "Carried over 3 of the contract's 3 rules." in done.stderr
    assert "if_lost" not in (tmp_path / "r.yaml").read_text()


def test_a_contract_given_as_data_is_refused(tmp_path):
    (schema := tmp_path / "schema.yml").write_text(STAGING)
    source = write_csv(tmp_path / "orders.csv", HEADER, orders())
    with pytest.raises(scrubgym.ScrubgymError, match="--contract"):
        scrubgym.draft([source, schema], tmp_path / "out.yaml")


@pytest.mark.parametrize(
    ("given", "when"),
    [
        ("status = 'it''s' AND n >= 3", '`status` == "it\'s" and `n` >= 3'),
        (
            "\"due day\" is not null and status not in ('a', 'b')",
            'not empty(`due day`) and `status` not in ["a", "b"]',
        ),
        ('col("status")=="sent"', '`status` == "sent"'),
        ("status.isnull()", "empty(`status`)"),
        ("n = 1 or n = 2", None),
        ("lower(status) = 'a'", None),
    ],
)
def test_conditions_are_read_from_sql_and_pandas(given, when):
    condition = condition_from(given)
    assert (condition and condition.text(["n"])) == when


@pytest.mark.parametrize("given", ["a = coalesce(b, 0)", "a = b or c", "a = 3", "a like 'x'"])
def test_other_sql_is_not_taken_for_a_formula(given):
    assert type(clause_from("check", given)).__name__ == "Unsupported"
