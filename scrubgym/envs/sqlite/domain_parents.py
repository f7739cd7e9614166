"""The columns of each built-in domain that a normalization task can move to a parent table."""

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
        "customers": ("customer", "email", "postcode"),
        "countries": ("country", "currency"),
        "products": ("sku", "unit_price"),
    },
    "staff": {
        "departments": ("department", "division"),
        "offices": ("office", "region"),
    },
    "support_desk": {
        "requesters": ("requester", "email", "callback"),
        "topics": ("topic", "team"),
    },
}
