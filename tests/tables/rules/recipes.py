"""A recipe whose tables have every kind of rule."""

import json

from scrubgym.core.streams import Stream
from scrubgym.seeds.sources import Portion
from scrubgym.seeds.tables import Seeder
from tests.drawing import people, recipe_of

FREIGHT = r"""
recipe: 1
name: freight
tables:
  tariffs:
    rows: 40
    key: [service, since]
    columns:
      service: {type: choice, values: [Road, Rail]}
      since:   {type: date}
      per_kg:  {type: money, min: 1, max: 9}
    rules:
      - {rule: gapless, column: since, within: service, start: 2024-01-01, step: 30}
  loads:
    rows: 120
    columns:
      id:       {type: id}
      account:  {type: choice, values: [Ada, Bo, Cy]}
      line:     {type: int}
      sent:     {type: date, min: 2024-01-01, max: 2024-12-31}
      quarter:  {type: int, formula: quarter(sent)}
      clock:    {type: int, min: 600, max: 2159}
      hour:     {type: int, min: 0, max: 23, formula: clock // 100}
      minute:   {type: int, formula: clock % 100}
      service:  {type: choice, values: [Road, Rail]}
      size:     {type: choice, values: [Small, Large]}
      days:     {type: int}
      per_kg:   {type: money}
      weight:   {type: int, min: 1, max: 90}
      charge:   {type: money, formula: round(weight * per_kg) + 5}
      paid:     {type: money, min: -90, max: 90}
      balance:  {type: money}
      lane:     {type: int, min: 1, max: 25}
      distance: {type: int, min: 50, max: 900}
      tolls:    {type: money}
      state:    {type: choice, values: [Open, Closed]}
      rating:   {type: int, min: 1, max: 50, nullable: 0.5}
      refund:   {type: money, min: 0, max: 900, nullable: 0.5}
      scanned:  {type: datetime, min: 2024-01-01, max: 2024-06-30, zone: "+05:30"}
      signed:   {type: datetime, after: scanned, within: 1, max: 2024-12-31, zone: Z}
    rules:
      - {rule: gapless, column: line, within: account, start: 1}
      - {rule: ordered, column: sent, within: account}
      - rule: lookup
        column: days
        of: [service, size]
        map: {Road: {Small: 2, Large: 3}, Rail: {Small: 5, Large: 7}}
      - {rule: as_of, column: per_kg, table: tariffs, of: service, date: sent, since: since,
         take: per_kg}
      - {rule: running_balance, column: balance, of: paid, within: account, start: 100}
      - {rule: alias, column: size, map: {Small: S, Large: Big}}
      - {rule: dependency, column: distance, of: lane}
      - {rule: total, column: tolls, table: crossings, of: toll}
      - {rule: required, column: rating, when: state == "Closed", if_lost: median}
      - {rule: empty, column: rating, when: state == "Open"}
      - {rule: formula, column: refund, formula: weight / 4, when: weight > 45}
  crossings:
    rows: 300
    columns:
      crossing: {type: id}
      load:     {type: ref, to: loads}
      toll:     {type: money, min: 1, max: 30}
"""


def freight(*corruptions, tables=FREIGHT, **task):
    """The text of a recipe with one task on the loads."""
    entry = {"name": "t", "table": "loads", "corruptions": list(corruptions), **task}
    return f"{tables}tasks:\n  - {json.dumps(entry)}\n"


def seed_of(tables=FREIGHT, name="loads"):
    dataset = recipe_of(freight(tables=tables)).entries[0].file
    return Seeder(dataset, Stream.of(1), Portion()).seed(name)


NEED_BUSINESS_RULES = (
    *("broken_balance", "broken_sequence", "broken_total", "missing_required", "out_of_order"),
    *("replace", "stale_lookup", "stray_value", "wrong_input"),
)


def with_only(kind, rate=0.05, **task):
    """The text of a recipe with one kind of corruption, on a table in which it has a witness."""
    corruption = {"kind": kind, "rate": rate}
    if kind in NEED_BUSINESS_RULES:
        return freight(corruption, **task)
    return people(corruptions=[corruption], **task)
