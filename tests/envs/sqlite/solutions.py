"""A second right solution to each built-in task, from the public half and with no product code."""

import html
import re
from datetime import datetime
from difflib import SequenceMatcher

from tests.envs.sqlite.databases import connected, given, goal_of

LAYOUTS = ["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y"]
LAYOUTS += ["%b %d, %Y", "%B %d, %Y"]


def squeezed(text):
    return " ".join(text.replace("\u200b", "").split()) if isinstance(text, str) else text


def columns_of(db, table):
    cursor = db.execute(f'SELECT * FROM "{table}"')
    names = [name for name, *_ in cursor.description]
    return {name: list(cells) for name, cells in zip(names, zip(*cursor, strict=True), strict=True)}


def iso_dates(cells, with_time):
    day_first = any(re.match(r"(1[3-9]|[23]\d)/", cell or "") for cell in cells)
    for cell in cells:
        for layout in [*LAYOUTS, "%d/%m/%Y" if day_first else "%m/%d/%Y"]:
            try:
                moment = datetime.strptime(cell or "", layout + " %H:%M:%S" * with_time)
            except ValueError:
                continue
            cell = str(moment if with_time else moment.date())
            break
        yield cell


def clean_in_python(bundle):
    """Rebuilds the table backwards, rows and columns alike, with no types and other capitals."""
    rules = goal_of(bundle)["rules"]
    with connected(given(bundle)) as db:
        columns = {n: list(map(squeezed, c)) for n, c in columns_of(db, rules["table"]).items()}
        for rule in rules["columns"]:
            if rule["type"] in ("date", "datetime"):
                name = rule["name"]
                columns[name] = list(iso_dates(columns[name], rule["type"] == "datetime"))
        names = list(reversed(columns))
        db.execute(f'DROP TABLE "{rules["table"]}"')
        db.execute(f"CREATE TABLE {rules['table'].upper()} ({bracketed(names).swapcase()})")
        insert(db, rules["table"], list(zip(*map(columns.get, names), strict=True))[::-1])
        return db.serialize()


def bracketed(names):
    return ", ".join(f"[{name}]" for name in names)


def insert(db, table, rows):
    db.executemany(f"INSERT INTO [{table}] VALUES ({', '.join('?' * len(rows[0]))})", rows)


def respelt(cell, rule, column):
    if not isinstance(cell, str):
        return cell
    cell = html.unescape(squeezed(cell))
    try:
        cell = cell.encode("cp1252").decode()
    except UnicodeError:
        cell = str(cell)
    if labels := rule.get("values"):
        return max(labels, key=lambda label: likeness(cell, label))
    if rule["type"] == "money":
        return int(re.sub(r"\D", "", cell)) / 100
    if pattern := rule.get("pattern"):
        model = next(other for other in column if re.fullmatch(pattern, other or ""))
        digits = iter(re.sub(r"\D", "", cell).zfill(len(re.findall(r"\d", model))))
        return (
            cell.upper()
            if re.search("[A-Z]", model)
            else re.sub(r"\d", lambda _: next(digits), model)
        )
    return cell.lower() if rule.get("case") == "lower" else cell


def likeness(cell, label):
    initials = "".join(word[0] for word in label.split()).upper()
    shortened = cell == initials or (cell.endswith(".") and label.startswith(cell[:-1]))
    return shortened, SequenceMatcher(None, cell.casefold(), label.casefold()).ratio()


def normalize_in_python(bundle):
    """Text ids, table-level constraints, no rowids, and the flat table left where it is."""
    goal = goal_of(bundle)
    rules = {rule["name"]: rule for rule in goal["rules"]["columns"]}
    with connected(given(bundle)) as db:
        columns, links = columns_of(db, goal["rules"]["table"]), []
        del columns["_row"]
        for parent in goal["parents"]:
            table, key, moved = parent["table"], parent["id"], parent["columns"]
            raw = {name: columns.pop(name) for name in moved}
            mended = [[respelt(c, rules[n], cells) for c in cells] for n, cells in raw.items()]
            rows = {f"id of {row[0]}": row for row in zip(*mended, strict=True)}
            db.execute(
                f"CREATE TABLE [{table}] ({bracketed([*moved, key])}, PRIMARY KEY ([{key}])) "
                "WITHOUT ROWID"
            )
            insert(db, table, [(*row, id_) for id_, row in rows.items()])
            columns[key] = [f"id of {name}" for name in mended[0]]
            links.append(f"FOREIGN KEY ([{key}]) REFERENCES {table.upper()}")
        db.execute(
            f"CREATE TABLE [{goal['child']}] ({bracketed(columns)}, "
            f"PRIMARY KEY ({bracketed(goal['rules']['key'])}), {', '.join(links)})"
        )
        insert(db, goal["child"], list(zip(*columns.values(), strict=True)))
        return db.serialize()


def reconcile_in_cents(bundle, leaving_out=None):
    """Whole cents, helper views and correlated subqueries, where the reference groups floats."""
    goal = goal_of(bundle)
    terms = goal["terms"]
    on = set(terms["rules"]) - {leaving_out}

    def counts(day):
        void = f"{{status}} IS NOT '{terms['void']}'" if "voided_rows" in on else "1"
        late = f"julianday({day}) - julianday('{terms['cut_off']}')"
        in_time = f"{late} < {int(terms['cut_off_day_counts'])}" if "cut_off" in on else "1"
        return f"{void} AND {in_time}"

    def cents(day, currency):
        day = day if terms["rate_of"] == "day" else f"substr({day}, 1, 8) || '01'"
        rate = f"""(SELECT {{rate}} FROM {{rates}}
            WHERE {{currency}} = {currency} AND {{valid_from}} = (
            SELECT max({{valid_from}}) FROM {{rates}}
            WHERE {{currency}} = {currency} AND {{valid_from}} <= {day}))"""
        rate = f"coalesce({rate}, 1)" if "currency" in on else "1"
        exact = f"CAST(round(me.{{amount}} * 100) * round({rate} * 10000) AS INTEGER)"
        return f"({exact} + 5000) / 10000" if "rounding" in on else f"{exact} / 10000.0"

    shared = ["invoice_id", "paid_on", "currency", "amount"]
    shared = ["reference"] if terms["doubles_share"] == "reference" else shared
    same = " AND ".join(f"twin.{{{role}}} IS me.{{{role}}}" for role in shared)
    margin = round(float(terms["tolerance"]) * 100) * ("tolerance" in on)
    script = f"""
        CREATE VIEW live AS SELECT * FROM {{payments}} WHERE {counts("{paid_on}")};
        CREATE VIEW {{report}} AS
        WITH due AS MATERIALIZED (
            SELECT {{invoice_id}} AS id, {cents("me.{issued_on}", "me.{currency}")} AS cents
            FROM {{invoices}} me WHERE {counts("{issued_on}")}
        ), came AS MATERIALIZED (
            SELECT {{payment_id}} AS id, {{invoice_id}} AS invoice,
                {cents("me.{paid_on}", "me.{currency}")} AS cents,
                (SELECT total(back) FROM (
                    SELECT me.{{payment_id}} AS of,
                        {cents("me.{refunded_on}", "origin.{currency}")} AS back
                    FROM (SELECT * FROM {{refunds}} WHERE {counts("{refunded_on}")}) me
                    JOIN {{payments}} origin USING ({{payment_id}})
                ) WHERE of = me.{{payment_id}}) AS back
            FROM live me WHERE NOT ({"double_payments" in on} AND EXISTS (
                SELECT 1 FROM live twin WHERE {same}
                AND (twin.{{paid_on}}, twin.{{payment_id}}) < (me.{{paid_on}}, me.{{payment_id}})))
        ), lines(id, a, b, c, stray) AS (
            SELECT id, cents, (SELECT total(cents) FROM came WHERE invoice = due.id),
                (SELECT total(back) FROM came WHERE invoice = due.id), 0 FROM due
            UNION SELECT id, 0, cents, back, 1 FROM came
            WHERE {"unmatched_items" in on} AND coalesce(invoice, '') NOT IN (SELECT id FROM due)
        )
        SELECT CASE WHEN stray THEN 'unmatched'
                WHEN abs(round(a - b + c)) <= {margin} THEN 'settled'
                WHEN a - b + c < 0 THEN iif({"overpayments" in on}, 'overpaid', 'settled')
                ELSE iif({"partial_payments" in on} AND b > c, 'partial', 'open')
            END AS {{outcome}},
            (a - b + c) / 100.0 AS {{balance}}, c / 100.0 AS {{refunded}}, b / 100.0 AS {{paid}},
            a / 100.0 AS {{invoiced}}, id AS {{item}}
        FROM lines ORDER BY a"""
    return script.format_map({role: f"[{name}]" for role, name in goal["names"].items()})
