import pytest
from faker import Faker

from scrubgym.drafting.outline import ReadingOptions
from scrubgym.drafting.outlining import find_rules, outlines_of
from scrubgym.drafting.privacy import flag_personal
from scrubgym.generation.certification import draw_task
from scrubgym.generation.plan import TaskPlan
from scrubgym.seeds.substitutes import Substitutes
from scrubgym.tables.table import cells_of
from tests.drafts import HEADER, drafted, sales, write_csv
from tests.drawing import answer_of


def faker():
    (fake := Faker("en_US")).seed_instance(1)
    return fake


@pytest.fixture
def shop(tmp_path):
    """Two files that are joined by email, and every personal value in them."""
    fake = faker()
    people = [
        [
            f"{fake.user_name()}{n}@shop.test",
            name := fake.name(),
            f"030-55{n:05}",
            fake.address()[:25].strip(),
            f"{name} asked us to ring.",
            f"photos/{name.split()[-1].lower()}.jpg",
            f"19{n + 30}-01-02",
            ["gold", "basic"][n % 2],
        ]
        for n in range(60)
    ]
    header = ["Email", "Name", "HomePhone", "Address", "Notes", "Picture", "BirthDate", "Tier"]
    orders = [[n, people[n * 7 % 60][0], people[n * 7 % 60][1], n % 40 + 0.5] for n in range(200)]
    files = (
        write_csv(tmp_path / "buyers.csv", header, people),
        write_csv(tmp_path / "orders.csv", ["id", "placed", "label", "amount"], orders),
    )
    return files, {cell for person in people for cell in person[:-1]}


def test_personal_values_are_replaced_with_joins_intact_and_none_is_left(shop):
    files, real = shop
    found = drafted(*files)
    buyers, orders = found.usable("buyers"), found.usable("orders")
    assert list(buyers.columns) == ["Email", "Name", "HomePhone", "Address", "Tier"]
    assert (len(buyers), len(orders)) == (60, 200)
    expected = [buyers.tuples(["Email", "Name"])[n * 7 % 60] for n in range(200)]
    assert orders.tuples(["placed", "label"]) == expected

    bundle = draw_task(TaskPlan.of(found.recipe, found.recipe.entries[3], 0, "train", 1))
    files = [*bundle.task.files.values(), *bundle.private.files.values(), buyers.to_csv()]
    written = "".join([found.draft.text, found.notes, *map(bytes.decode, files)])
    assert "context/buyers.csv" in bundle.task.files
    assert [value for value in real if value in written] == []
    assert "'Notes' is left out" in found.notes


def test_a_name_that_slipped_into_another_column_is_not_quoted(tmp_path):
    rows = [[n, f"p{n}@shop.test", n if n else "Ann Lee"] for n in range(40)]
    found = drafted(write_csv(tmp_path / "t.csv", ["id", "email", "age"], rows))
    assert "(line 2)" in found.notes
    assert "Ann Lee" not in found.notes + found.draft.dirt + found.draft.text


def test_they_can_be_kept_and_are_still_flagged(shop):
    files, real = shop
    found = drafted(*files, keep_personal=True)
    assert set(found.usable("buyers")["Name"]) <= real
    assert "look personal, and are kept: Email, Name, HomePhone, Address" in found.notes


@pytest.mark.parametrize(
    ("header", "value", "provider"),
    [
        ("who", lambda fake, n: fake.name(), "name"),
        ("Patient Name", lambda fake, n: f"王{chr(0x4E00 + n)}", "name"),
        ("Nachname", lambda fake, n: fake.last_name(), "last_name"),
        ("c3", lambda fake, n: fake.email(), "email"),
        ("tel", lambda fake, n: 4_155_550_100 + n, "phone_number"),
        ("Airport Name", lambda fake, n: f"{fake.name()} Intl", None),
        ("Name", lambda fake, n: fake.catch_phrase(), None),
        ("city", lambda fake, n: fake.city(), None),
        ("mobile", lambda fake, n: ["yes", "no"][n % 2], None),
        ("zip", lambda fake, n: fake.postcode(), None),
    ],
)
def test_personal_columns_are_recognized(tmp_path, header, value, provider):
    fake = faker()
    rows = [[n, value(fake, n)] for n in range(40)]
    outlines = outlines_of([write_csv(tmp_path / "t.csv", ["id", header], rows)], ())
    find_rules(outlines, ReadingOptions())
    assert flag_personal(outlines["t"]).get(header) == provider


@pytest.mark.parametrize("provider", ["first_name", "postcode"])
def test_substitutes_stay_distinct_and_fake_when_faker_runs_out(provider):
    fake = faker()
    real = sorted({getattr(fake, provider)() for _ in range(500)} | set(map(str, range(9000))))
    fakes = Substitutes({provider: real}).replaced(cells_of(real), provider)
    assert len(set(fakes) - set(real)) == len(real)


def test_a_synthetic_recipe_keeps_the_rules_and_needs_no_file(tmp_path):
    rows = [[*row[:2], "NO" if n % 10 else "NA", *row[3:]] for n, row in enumerate(sales())]
    real = drafted(source := write_csv(tmp_path / "sales.csv", HEADER, rows))
    found = drafted(source, synthetic=True)
    source.unlink()
    assert found.relations() == real.relations()
    answer = answer_of(draw_task(TaskPlan.of(found.recipe, found.recipe.entries[0], 0, "train", 1)))
    assert 0.8 < sum(row["country"] == "NO" for row in answer) / len(answer) < 0.98
    assert {row["note"] for row in answer}.isdisjoint(filter(None, (row[6] for row in rows)))
    assert {row["account"] for row in answer}.isdisjoint(row[7] for row in rows)
