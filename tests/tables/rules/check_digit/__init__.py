"""A rule in a package of its own. It imports nothing of scrubgym but `scrubgym.plugins`."""

from dataclasses import dataclass, replace

from scrubgym.plugins import Declaration, Rule, cells_of


class CheckDigitDeclaration(Declaration):
    of: str

    def needs(self, schema):
        return (self.of,)

    def declare(self, column, schema):
        if column.type != "int":
            raise ValueError("a check digit needs an int column.")
        return CheckDigit(column.name, self.of), replace(column, min=0, max=9)


@dataclass(frozen=True)
class CheckDigit(Rule):
    kind = "check_digit"
    declaration = CheckDigitDeclaration
    input_fields = ("of",)

    of: str

    def describe(self):
        return f"`{self.column}` is the last digit of the sum of the digits of `{self.of}`"

    def solves(self, name):
        return name == self.column

    def solve(self, table, column, context):
        sums = (code and sum(int(c) for c in code if c.isdecimal()) for code in table[self.of])
        return cells_of(None if total is None else str(total % 10) for total in sums)

    def broken(self, table, column, context):
        cells, right = table[self.column], self.solve(table, column, context)
        return column.admitted(cells) & column.admitted(right) & (cells != right)

    def generate(self, table, column, drawing):
        return self.solve(table, column, drawing.context)
