"""Opens a contract's file, whose content shows its format."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scrubgym.drafting.contracts.clauses import TableContract
from scrubgym.drafting.contracts.dbt import Properties
from scrubgym.drafting.contracts.frictionless import Package, TableSchema
from scrubgym.drafting.contracts.suites import Suite
from scrubgym.errors import ScrubgymError, explain
from scrubgym.recipes.document import Document, text_of

_NOUN = "contract"


def read_contract(path: Path) -> list[TableContract]:
    """Return what the file demands of each table. Raises ScrubgymError if it is not a contract."""
    try:
        tables = _tables(_parsed(path), path)
    except ValidationError as error:
        raise ScrubgymError(f"{path} is not a valid contract: {explain(error, ())}.") from None
    if not any(table.clauses for table in tables):
        raise ScrubgymError(
            f"{path} states no rule for any table. A contract is a Great Expectations suite, a dbt "
            "schema.yml with columns or tests, or a Frictionless data package or table schema."
        )
    return tables


def refuse_contract_as_data(path: Path) -> None:
    """Raise if a file that was given as data is a contract, or is YAML, which is never data."""
    if path.suffix.lower() == ".json":
        try:
            read_contract(path)
        except ScrubgymError:
            return
    elif path.suffix.lower() not in (".yml", ".yaml"):
        return
    raise ScrubgymError(
        f"{path} is not data. If it is a contract, give the data files and --contract {path}."
    )


def _tables(data: Any, path: Path) -> list[TableContract]:
    match data:
        case {"expectations": _}:
            return list(Suite.model_validate(data).tables(path))
        case {"resources": _}:
            return list(Package.model_validate(data).tables(path, _parsed))
        case {"schema": _, "name": _}:
            return list(Package.model_validate({"resources": [data]}).tables(path, _parsed))
        case {"fields": _}:
            return list(TableSchema.model_validate(data).tables(path))
        case {"config-version": _} | {"profile": _, "models": dict()}:
            raise ScrubgymError(f"{path} is a dbt project's settings. Give its schema.yml.")
        case dict():
            return list(Properties.model_validate(data).tables(path))
    return []


def _parsed(path: Path) -> Any:
    """Parse JSON or YAML, keeping numbers as the text that they are written in."""
    if path.suffix.lower() != ".json":
        return _resolved(Document.read(path, _NOUN).data)
    try:
        return json.loads(text_of(path, _NOUN), parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise ScrubgymError(f"{path}:{error.lineno}: this is not JSON: {error.msg}.") from None
    except RecursionError:
        raise ScrubgymError(f"{path} is nested too deeply to be a contract.") from None


def _resolved(data: Any) -> Any:
    """Apply YAML's merge keys and drop null values, both of which `Document` leaves as text."""
    if isinstance(data, list):
        return list(map(_resolved, data))
    if not isinstance(data, dict):
        return data
    own = {key: _resolved(value) for key, value in data.items() if value not in ("null", "~")}
    merged = own.pop("<<", [])
    for base in merged if isinstance(merged, list) else [merged]:
        own = (base if isinstance(base, dict) else {}) | own
    return own
