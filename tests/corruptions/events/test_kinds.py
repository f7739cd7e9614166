"""Each kind of incident, on three rows whose results are worked out by hand."""

import numpy as np
import pytest

from scrubgym.envs.warehouse.catalogue import incident_kinds
from scrubgym.events import export
from scrubgym.events.schema import Amount, EventSchema, Label, Master

HEADER = ("id", "at", "till", "shop", "pay", "kind", "n", "price", "kg", "tare", "total")
SCHEMA = EventSchema(
    "sales",
    "",
    HEADER,
    id="id",
    time="at",
    has_clock=True,
    start="2025-01-01",
    periods=365,
    period_days=1,
    labels=(
        Label("shop", ("east", "west"), Master("tills", "till", "till", "shop")),
        Label("pay", ("card", "cash", "gift")),
        Label("kind", ("sale", "return")),
    ),
    amounts=(
        Amount("n", 0, -99, 99, negative_for={"kind": "return"}),
        Amount(
            "price",
            2,
            0,
            9999,
            money=True,
            master=Master("prices", "till", "till", "price", "since"),
            conversions={"USD": 1.25},
            taxes={"VAT": 0.2},
        ),
        Amount("kg", 1, 0, 999, conversions={"lb": 2.2}, charges={"crate": 5}),
        Amount("tare", 1, 0, 999),
        Amount("total", 2, money=True, formula="`n` * `price`"),
    ),
    controls=(),
    recorder="till",
    recorder_labels=("shop",),
)
FILES = {
    "sales.csv": f"""{",".join(HEADER)}
1,2025-03-05 09:00:00,T1,west,card,sale,2,4.00,1.0,0.1,8.00
2,2025-03-05 10:00:00,T1,west,cash,return,-1,4.00,2.0,0.2,-4.00
3,2025-03-20 23:30:00,T1,west,gift,sale,3,5.00,4.0,0.3,15.00
""".encode(),
    "sales_rejected.csv": f"{','.join(HEADER)}\n".encode(),
    "masters/tills.csv": b"till,shop\nT0,east\nT1,west\n",
    "masters/prices.csv": b"till,since,price\nT1,2025-03-10,5\nT1,2025-01-01,3\nT1,2025-03-05,4\n",
}
CLEAN = export.read_events(SCHEMA, FILES)

# What the first variant of each kind does.
EXPECTED = {
    "am_pm_swap": {"at": "2025-03-05 21:00:00 2025-03-05 22:00:00 2025-03-20 11:30:00"},
    "hour_minute_swap": {"at": "2025-03-05 00:09:00 2025-03-05 00:10:00 2025-03-20 23:30:00"},
    "sorted_column": {"price": "4.00 4.00 5.00"},
    "swapped_neighbours": {"price": "4.00 4.00 5.00"},
    "swapped_pages": {"price": "4.00 4.00 5.00"},
    "text_order": {"price": "4.00 4.00 5.00"},
    "charge_included": {"kg": "6.0 7.0 9.0"},
    "currency_change": {"price": "5.00 5.00 6.25", "total": "10.00 -5.00 18.75"},
    "day_month_swap": {"at": "2025-05-03 09:00:00 2025-05-03 10:00:00 2025-03-20 23:30:00"},
    "decimal_shift": {"price": "40.00 40.00 50.00", "total": "80.00 -40.00 150.00"},
    "included_amount": {"kg": "1.1 2.2 4.3"},
    "mirrored_codes": {"pay": "gift cash card"},
    "reversed_column": {"price": "4.00 4.00 5.00"},
    "slipped_label": {"pay": "cash card gift"},
    "transposed_digits": {"price": "40.00 40.00 50.00"},
    "join_fan_out": {"pay": "card cash gift card cash gift card cash gift"},
    "late_posting": {"at": "2025-03-06 09:00:00 2025-03-06 10:00:00 2025-03-21 23:30:00"},
    "local_time": {"at": "2025-03-05 01:00:00 2025-03-05 02:00:00 2025-03-20 15:30:00"},
    "lost_rows": {"id": ""},
    "lost_sign": {"n": "2 1 3", "total": "8.00 4.00 15.00"},
    "merged_codes": {"shop": "east east east"},
    "off_by_one": {"n": "3 -2 4", "total": "12.00 -8.00 20.00"},
    "pack_size": {"n": "4 -2 6", "total": "16.00 -8.00 30.00"},
    "pending_and_posted": {
        "at": "2025-03-05 09:00:00 2025-03-05 10:00:00 2025-03-20 23:30:00 "
        "2025-03-06 09:00:00 2025-03-06 10:00:00 2025-03-21 23:30:00"
    },
    "resent_batch": {"pay": "card cash gift card cash gift"},
    "running_total": {"kg": "1.0 3.0 4.0"},
    "shifted_codes": {"pay": "cash gift card"},
    "slipped_column": {"price": "4.00 4.00 5.00"},
    "stale_lookup": {"price": "3.00 3.00 4.00", "total": "6.00 -3.00 12.00"},
    "swapped_amounts": {"kg": "0.1 0.2 0.3", "tare": "1.0 2.0 4.0"},
    "swapped_codes": {"pay": "cash card gift"},
    "tax_included": {"price": "4.80 4.80 6.00", "total": "9.60 -4.80 18.00"},
    "total_for_unit": {"price": "8.00 4.00 15.00", "total": "16.00 -4.00 45.00"},
    "unit_change": {"kg": "2.2 4.4 8.8"},
}


def column(events, name):
    return " ".join(export.cell_texts(events.take(events.present), name))


@pytest.mark.parametrize("kind", incident_kinds())
def test_the_damage_is_as_worked_out_by_hand(kind):
    dirty = next(incident_kinds()[kind].variants(SCHEMA)).apply(CLEAN)
    assert {name: column(dirty, name) for name in EXPECTED[kind]} == EXPECTED[kind]


@pytest.mark.parametrize(
    ("kind", "parameters", "expected"),
    [
        ("slipped_column", [1], [11, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]),
        ("slipped_column", [-1], [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 1]),
        ("reversed_column", [], [11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1]),
        ("sorted_column", ["pay"], [1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9]),
        ("swapped_neighbours", [], [2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 11]),
        ("swapped_pages", [1], [7, 8, 9, 10, 11, 1, 2, 3, 4, 5, 6]),
        ("swapped_pages", [2], [6, 7, 8, 9, 10, 11, 1, 2, 3, 4, 5]),
        ("text_order", [1], [1, 10, 11, 2, 3, 4, 5, 6, 7, 8, 9]),
        ("text_order", [0], [1, 2, 11, 3, 4, 5, 6, 7, 8, 9, 10]),
    ],
)
def test_values_move_within_each_batch_and_back(kind, parameters, expected):
    lines = np.tile(np.arange(11), 2)
    batches = CLEAN.take(lines % 3).with_columns(
        {"at": CLEAN.time[0] + lines + np.repeat([0, 86_400], 11), "kg": lines + 1.0}
    )
    incident = incident_kinds()[kind]("kg", *parameters)
    dirty = incident.apply(batches)
    assert dirty["kg"].tolist() == expected * 2
    assert (incident.undo(dirty)["kg"] == lines + 1).all()


@pytest.mark.parametrize("kind", incident_kinds())
def test_every_variant_is_undone_from_the_rows_alone(kind):
    for incident in incident_kinds()[kind].variants(SCHEMA):
        dirty = incident.apply(CLEAN)
        undone = incident.undo(dirty)
        assert export.write_events(undone) == FILES["sales.csv"], incident
        assert incident.possible(dirty, undone).all()


def test_an_odd_count_rules_out_a_pack_of_two():
    incident = incident_kinds()["pack_size"]("n", 2)
    assert incident.possible(CLEAN, incident.undo(CLEAN)).tolist() == [True, False, False]


def test_a_real_repeat_in_a_resent_batch_is_kept():
    incident, repeated = incident_kinds()["resent_batch"](2), CLEAN.take(np.array([0, 0, 1]))
    assert column(incident.undo(incident.apply(repeated)), "pay") == "card card cash"
