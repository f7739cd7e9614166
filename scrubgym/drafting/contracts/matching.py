"""Pairs a contract's tables and columns with the data's, and says where their names differ."""

import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

from scrubgym.drafting.contracts.clauses import Clause, Present, Refers, TableContract, Unsupported
from scrubgym.drafting.headers import identifies, subject_of, words_of
from scrubgym.drafting.outline import Outline
from scrubgym.errors import ScrubgymError, suggest
from scrubgym.tables.text import fold, listed


@dataclass
class Matched:
    clauses: dict[str, list[Clause]] = field(default_factory=dict)
    """The clauses for each of the draft's tables, in the names of the data."""
    differences: list[str] = field(default_factory=list)


def match(
    contracts: Sequence[TableContract], outlines: Mapping[str, Outline], mapping: Mapping[str, str]
) -> Matched:
    """`mapping` gives the data's name for a contract's `table`, `column` or `table.column`."""
    _check_mapping(contracts, mapping)
    matched, found = Matched(), []
    for contract in contracts:
        outline = _table_for(contract, outlines.values(), mapping)
        if outline:
            found.append((contract, outline, _columns_for(contract, outline, mapping)))
        matched.differences += _differences(contract, outline, outlines.values(), mapping)
    if not found:
        raise ScrubgymError(" ".join(matched.differences[:10]))
    parents = {_plain(contract.name): (outline, names) for contract, outline, names in found}
    for contract, outline, names in found:
        matched.clauses.setdefault(outline.name, []).extend(
            _translated(clause, names, parents, outlines) for clause in contract.clauses
        )
    return matched


def _plain(name: str) -> str:
    """Names that differ only in letter case or separators are the same name."""
    return "".join(filter(str.isalnum, fold(name))) or name


def _check_mapping(contracts: Sequence[TableContract], mapping: Mapping[str, str]) -> None:
    known = [
        name
        for table in contracts
        for name in (table.name, *table.columns, *(f"{table.name}.{c}" for c in table.columns))
    ]
    for name in mapping:
        if name not in known:
            raise ScrubgymError(
                f"--map takes the contract's name first, and it has no {name!r}. "
                + suggest(name, known)
            )


def _table_for(
    contract: TableContract, outlines: Collection[Outline], mapping: Mapping[str, str]
) -> Outline | None:
    names = {_plain(name): o for o in outlines for name in (o.name, o.label)}
    if target := mapping.get(contract.name):
        if _plain(target) in names:
            return names[_plain(target)]
        if contract.name not in contract.columns:
            hint = suggest(target, [outline.name for outline in outlines])
            raise ScrubgymError(f"--map {contract.name}: the data has no table {target!r}. {hint}")
    for name in filter(None, (contract.data_name, contract.name)):
        if _plain(name) in names:
            return names[_plain(name)]
    if contract.is_named:
        return None
    counts = {o.name: len(_columns_for(contract, o, mapping, strict=False)) for o in outlines}
    best = [outline for outline in outlines if counts[outline.name] == max(counts.values())]
    return best[0] if len(best) == 1 and counts[best[0].name] else None


def _columns_for(
    contract: TableContract, outline: Outline, mapping: Mapping[str, str], *, strict: bool = True
) -> dict[str, str]:
    """Return the data's name for each of the contract's columns that it has."""
    header, names = outline.stored.table.columns, {}
    spellings = {_plain(name): name for name in header} | {name: name for name in header}
    for name in contract.columns:
        qualified = mapping.get(f"{contract.name}.{name}")
        wanted = [qualified] if qualified else [mapping.get(name), name]
        given = [spellings.get(n) or spellings.get(_plain(n)) for n in filter(None, wanted)]
        if own := next(filter(None, given), None):
            names[name] = own
        elif qualified and strict:
            raise ScrubgymError(
                f"--map {contract.name}.{name}: {outline.label} has no column {qualified!r}. "
                + suggest(qualified, header)
            )
    return names


def _differences(
    contract: TableContract,
    outline: Outline | None,
    outlines: Collection[Outline],
    mapping: Mapping[str, str],
) -> Iterator[str]:
    flags = []
    if outline:
        names = _columns_for(contract, outline, mapping)
        if not (absent := [name for name in contract.columns if name not in names]):
            return
        noun = "column" + "s" * (len(absent) > 1)
        problem = f"names the {noun} {listed(map(repr, absent))}, which {outline.label} lacks"
    else:
        problem = f"has the table {contract.name!r}, and the data has none of that name"
        if outline := _likeliest(contract, outlines):
            flags.append(f"{contract.name}={outline.name}")
    flags += _likely_columns(contract, outline, mapping) if outline else ()
    advice = " ".join(f"--map {shlex.quote(flag)}" for flag in flags)
    yield f"{contract.origin.name} {problem}. " + (
        f"If only the names differ, try {advice}."
        if flags
        else "If only the names differ, give --map CONTRACT_NAME=DATA_NAME."
    )


def _likeliest(contract: TableContract, outlines: Collection[Outline]) -> Outline | None:
    by_name = {outline.name: outline for outline in outlines}
    close = get_close_matches(contract.name, by_name, 1, 0.5 if len(by_name) > 1 else 0)
    return by_name[close[0]] if close else None


def _likely_columns(
    contract: TableContract, outline: Outline, mapping: Mapping[str, str]
) -> Iterator[str]:
    """Yield a likely mapping for each absent column, as `id` is for `order_id` in `orders`."""
    names = _columns_for(contract, outline, mapping, strict=False)
    spare = [name for name in outline.stored.table.columns if name not in names.values()]
    for name in (name for name in contract.columns if name not in names):
        words = words_of(name)
        is_own = identifies(name) and subject_of(contract.name).endswith("".join(words[:-1]))
        bare = [other for other in spare if is_own and words_of(other) == words[-1:]]
        ids = [n for n in spare if identifies(name) and identifies(n) and len(words_of(n)) > 1]
        for guess in (bare or get_close_matches(name, spare, 1, 0.7) or ids)[:1]:
            spare.remove(guess)
            yield f"{contract.name}.{name}={guess}"


def _translated(
    clause: Clause,
    names: Mapping[str, str],
    parents: Mapping[str, tuple[Outline, dict[str, str]]],
    outlines: Mapping[str, Outline],
) -> Clause:
    if isinstance(clause, Present):
        return replace(clause, columns=tuple(names[n] for n in clause.columns if n in names))
    if absent := [name for name in clause.reads if name not in names]:
        return Unsupported(clause.name, clause.columns, f"the data has no column {absent[0]!r}")
    clause = clause.renamed(names)
    if not isinstance(clause, Refers):
        return clause
    tables = {_plain(name): (outline, dict[str, str]()) for name, outline in outlines.items()}
    parent, keys = (tables | dict(parents)).get(_plain(clause.table), (None, {}))
    if parent is None:
        return Unsupported(clause.name, clause.columns, f"the data has no table {clause.table!r}")
    header = {_plain(name): name for name in parent.stored.table.columns}
    key = keys.get(clause.key) or header.get(_plain(clause.key), clause.key)
    return replace(clause, table=parent.name, key=key)
