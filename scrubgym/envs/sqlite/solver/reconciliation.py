"""Writes the reconciliation as a view. It shares no logic with the report that grades it."""

from scrubgym.envs.sqlite.goals.reconciliation import Reconciliation
from scrubgym.envs.sqlite.goals.terms import Terms
from scrubgym.tables.sql import literal, name_list, quoted

_VIEW = """\
CREATE VIEW {report} ({columns}) AS
WITH counted_invoices AS (
  SELECT i.{invoice_id} AS id, {invoice_worth} AS worth
  FROM {invoices} i WHERE {invoice_counts}
), entered_payments AS (
  SELECT *, {entry} AS entry FROM {payments} p WHERE {payment_counts}
), counted_payments AS (
  SELECT p.{payment_id} AS id, coalesce(i.id, p.{payment_id}) AS item, p.{currency} AS currency,
    {payment_worth} AS worth
  FROM entered_payments p LEFT JOIN counted_invoices i ON i.id = p.{invoice_id}
  WHERE entry = 1
), movements (item, is_invoice, invoiced, paid, refunded) AS (
  SELECT id, 1, worth, 0, 0 FROM counted_invoices
  UNION ALL SELECT item, 0, 0, worth, 0 FROM counted_payments
  UNION ALL SELECT p.item, 0, 0, 0, {refund_worth}
  FROM {refunds} r JOIN counted_payments p ON p.id = r.{payment_id} WHERE {refund_counts}
), totals AS (
  SELECT item, max(is_invoice) AS is_invoice, round(sum(invoiced), 2) AS invoiced,
    round(sum(paid), 2) AS paid, round(sum(refunded), 2) AS refunded,
    round(sum(invoiced - paid + refunded), 2) AS balance
  FROM movements GROUP BY item
)
SELECT item, invoiced, paid, refunded, balance, CASE
  {outcomes}
  ELSE 'settled' END
FROM totals{only_invoices}"""


def create_view(goal: Reconciliation, terms: Terms | None = None) -> str:
    """Return the CREATE VIEW statement for `terms`, which default to the goal's own."""
    terms = terms or goal.terms
    names = {role: quoted(name) for role, name in goal.names.items()}

    def counts(row: str, day: str) -> str:
        tests = []
        if "voided_rows" in terms:
            tests.append(f"{row}.{names['status']} <> {literal(terms.void)}")
        if "cut_off" in terms:
            tests.append(f"{row}.{names[day]} <{'=' * terms.cut_off_day_counts} '{terms.cut_off}'")
        return " AND ".join(tests) or "true"

    def worth(row: str, day: str, currency: str) -> str:
        amount, on = f"{row}.{names['amount']}", f"{row}.{names[day]}"
        if "currency" not in terms:
            return amount
        on = on if terms.rate_of == "day" else f"date({on}, 'start of month')"
        converted = (
            f"{amount} * (\n      SELECT x.{names['rate']} FROM {names['rates']} x "
            f"WHERE x.{names['currency']} = {currency} AND x.{names['valid_from']} <= {on}\n"
            f"      ORDER BY x.{names['valid_from']} DESC LIMIT 1)"
        )
        converted = f"round({converted}, 2)" if "rounding" in terms else converted
        return f"iif({currency} = {literal(terms.currency)}, {amount}, {converted})"

    return _VIEW.format(
        **names,
        columns=name_list(goal.report.by_name),
        invoice_counts=counts("i", "issued_on"),
        payment_counts=counts("p", "paid_on"),
        refund_counts=counts("r", "refunded_on"),
        invoice_worth=worth("i", "issued_on", f"i.{names['currency']}"),
        payment_worth=worth("p", "paid_on", f"p.{names['currency']}"),
        refund_worth=worth("r", "refunded_on", "p.currency"),
        entry=_entry(terms).format_map(names),
        outcomes="\n  ".join(_outcomes(terms)),
        only_invoices="" if "unmatched_items" in terms else " WHERE is_invoice",
    )


def _entry(terms: Terms) -> str:
    """Return a SQL expression that numbers the duplicate entries of one payment."""
    if "double_payments" not in terms:
        return "1"
    by_reference = terms.doubles_share == "reference"
    same = "{reference}" if by_reference else "{invoice_id}, {paid_on}, {currency}, {amount}"
    return f"row_number() OVER (PARTITION BY {same} ORDER BY {{paid_on}}, {{payment_id}})"


def _outcomes(terms: Terms) -> list[str]:
    margin = terms.tolerance if "tolerance" in terms else 0
    cases = {
        "WHEN NOT is_invoice THEN 'unmatched'": "unmatched_items" in terms,
        f"WHEN balance > {margin} AND paid > refunded THEN 'partial'": "partial_payments" in terms,
        f"WHEN balance > {margin} THEN 'open'": True,
        f"WHEN balance < {-margin} THEN 'overpaid'": "overpayments" in terms,
    }
    return [case for case, applies in cases.items() if applies]
