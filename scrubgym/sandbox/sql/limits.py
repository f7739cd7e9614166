"""The resource limits of one query."""

MB = 1 << 20

SECONDS = 2
"""The limit is on CPU time, so that a busy machine fails no query that an idle one would finish."""
MEMORY = 128 * MB
DATABASE = 10 * MB
"""The maximum size of the database, including its temporary tables."""
VALUE = 2 * MB
"""The maximum size of one text or blob, or of the SQL itself."""
RESULT_ROWS = 50_000
RESULT_BYTES = 10 * MB

TOO_SLOW = f"the query ran past the time limit of {SECONDS} seconds"
OUT_OF_MEMORY = f"the query passed the memory limit of {MEMORY // MB} MB"
DATABASE_FULL = f"the database passed the size limit of {DATABASE // MB} MB"
TOO_LONG = f"a value, a row or the SQL itself passed the limit of {VALUE // MB} MB"
TOO_MANY_ROWS = f"the result passed the limit of {RESULT_ROWS:,} rows"
TOO_MANY_BYTES = f"the result passed the limit of {RESULT_BYTES // MB} MB"

STATED = (
    f"{SECONDS} seconds, {MEMORY // MB} MB of memory, a database of {DATABASE // MB} MB, "
    f"values of {VALUE // MB} MB, results of {RESULT_ROWS:,} rows and {RESULT_BYTES // MB} MB"
)
