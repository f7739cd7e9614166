"""What SQLite tasks take from each built-in domain: its parent tables, and whom it bills."""

from collections.abc import Mapping

Parents = Mapping[str, tuple[str, ...]]
"""Columns by the name of the table that they move to. The first column identifies a parent."""

PARENTS: Mapping[str, Parents] = {
    "bank_ledger": {
        "accounts": ("account", "holder"),
        "categories": ("category", "budget"),
        "counterparties": ("counterparty", "reference"),
    },
    "clinic": {
        "patients": ("patient", "record_number", "phone"),
        "specialties": ("specialty", "building"),
    },
    "school": {
        "students": ("student", "email", "parent_phone", "locker"),
        "subjects": ("subject", "faculty"),
    },
    "sensors": {
        "models": ("model", "protocol"),
        "technicians": ("technician", "site"),
    },
    "shipping": {
        "senders": ("sender", "contact"),
        "ports": ("port", "continent"),
    },
    "shop": {
        "customers": ("customer", "email", "customer_number"),
        "countries": ("country", "currency"),
        "products": ("sku", "unit_price"),
    },
    "staff": {
        "departments": ("department", "division"),
        "offices": ("office", "market"),
    },
    "support_desk": {
        "requesters": ("requester", "email", "callback"),
        "topics": ("topic", "team"),
    },
}

PAYERS: Mapping[str, tuple[str, str]] = {
    "bank_ledger": ("account_holder", "name"),
    "clinic": ("patient", "name"),
    "school": ("parent", "name"),
    "sensors": ("site_owner", "company"),
    "shipping": ("sender", "company"),
    "shop": ("customer", "name"),
    "staff": ("client", "company"),
    "support_desk": ("subscriber", "company"),
}
"""The column that names whom an invoice is for, and the Faker provider of those names."""
