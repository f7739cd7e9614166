"""Files to draft from, and a draft that is quick because it does not try its tasks."""

import csv
import io
from dataclasses import dataclass
from datetime import date, timedelta

from scrubgym.drafting.outline import ReadingOptions
from scrubgym.drafting.tables import DraftOptions, draft_tables
from scrubgym.recipes.recipe import load_recipe
from scrubgym.seeds.sources import source_rows

HEADER = ["day", "zip", "country", "units", "price", "net: total", "note", "account"]


def sales(day="%Y-%m-%d", price=str):
    return [
        [
            (date(2024, 1, 1) + timedelta(n)).strftime(day),
            f"{n * 37 % 900:05}",
            ["NA", "NO", "None", "it's"][n % 4],
            str(n % 9 + 1),
            price(f"{n * 7.25 + 0.5:.2f}"),
            price(f"{(n % 9 + 1) * (n * 7.25 + 0.5):.2f}"),
            "" if n % 10 == 0 else f"Seen by {chr(65 + n % 26) * (n % 7 + 1)}é",
            str(9_000_000_000_000_000_000 + n // 2),
        ]
        for n in range(200)
    ]


def write_csv(path, header, rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass
class Drafted:
    draft: object
    recipe: object

    @property
    def file(self):
        return self.recipe.entries[0].file

    @property
    def notes(self):
        return "\n".join(self.draft.doubts)

    def rules(self, table=None):
        return self.file.rules[table or list(self.file.tables)[-1]]

    def relations(self, table=None):
        return [rule.describe() for rule in self.rules(table).relations]

    def usable(self, table=None):
        return source_rows(self.file, self.rules(table).table).usable

    def rows(self, table=None):
        return [[cell or "" for cell in row] for row in self.usable(table).tuples()]


def drafted(*paths, out=None, dates=None, decimal=None, **wishes):
    out = out or paths[0].with_suffix(".yaml")
    reading = ReadingOptions("tasks", dates, decimal)
    draft = draft_tables(paths, out, DraftOptions(reading, **wishes), lambda recipe: None)
    out.write_text(draft.text, "utf-8")
    return Drafted(draft, load_recipe(out))
