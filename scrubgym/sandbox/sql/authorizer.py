"""Decides which statements the sandbox refuses, and gives the reason."""

import apsw

SETTINGS = ("foreign_keys", "recursive_triggers", "legacy_alter_table")
"""The pragmas that can be set, and that last from one query to the next."""

READING = frozenset(
    {apsw.SQLITE_SELECT, apsw.SQLITE_READ, apsw.SQLITE_FUNCTION, apsw.SQLITE_RECURSIVE}
)
"""The actions that change nothing."""

_TAKE_AN_ARGUMENT = frozenset(
    {
        *SETTINGS,
        *("defer_foreign_keys", "user_version", "application_id"),
        *("table_info", "table_xinfo", "table_list", "index_info", "index_xinfo", "index_list"),
        *("foreign_key_list", "foreign_key_check", "integrity_check", "quick_check"),
    }
)
_READ_ONLY = frozenset(
    {
        *("collation_list", "compile_options", "database_list", "function_list", "pragma_list"),
        *("encoding", "freelist_count", "journal_mode", "page_count", "page_size"),
        *("auto_vacuum", "module_list", "schema_version", "synchronous"),
    }
)
_EXTENSION_FUNCTIONS = frozenset({"load_extension", "fts3_tokenizer"})


def denial_reason(action: int, first: str | None, second: str | None) -> str | None:
    """Return why an action is denied, or None. The arguments are those of SQLite's authorizer."""
    match action:
        # VACUUM attaches a copy of the database, so it is refused here too.
        case apsw.SQLITE_ATTACH | apsw.SQLITE_DETACH:
            return "ATTACH, DETACH and VACUUM are not allowed: there is one database, in memory"
        case apsw.SQLITE_CREATE_VTABLE:
            return "virtual tables are not allowed"
        case apsw.SQLITE_FUNCTION if str(second).lower() in _EXTENSION_FUNCTIONS:
            return "extensions are not allowed"
        case apsw.SQLITE_PRAGMA:
            return _pragma_denial_reason(str(first).lower(), second)
    return None


def _pragma_denial_reason(name: str, argument: str | None) -> str | None:
    if name in _TAKE_AN_ARGUMENT:
        return None
    if name in _READ_ONLY:
        return None if argument is None else f"setting PRAGMA {name} is not allowed"
    return f"PRAGMA {name} is not allowed"
