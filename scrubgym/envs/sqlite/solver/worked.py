"""The reference solver's SQL, run from Python, for worked episodes in code."""

import re
from collections.abc import Iterator

from scrubgym.core.bundle import Task
from scrubgym.envs.sqlite.solver.policy import queries

_START = '''\
import shutil
shutil.copy("input.sqlite", "output.sqlite")
with open("db.py", "w") as file:
    file.write("""\\
import re, sqlite3

database = sqlite3.connect("output.sqlite", isolation_level=None)
database.create_function(
    "regexp", 2, lambda pattern, text: None if text is None else bool(re.search(pattern, str(text)))
)

def show(query):
    for row in database.execute(query).fetchmany(50):
        print(row)
""")
from db import show
show("SELECT sql FROM sqlite_schema")'''

_LOAD = "from db import database, show"
_BRACED = re.compile(r"\\x\{([0-9A-F]{4})\}")


def worked_code(task: Task) -> Iterator[str]:
    """Yield steps that each end with the queries that are the evidence for the next."""
    step, looked = [_START], True
    for query in queries(task):
        # RE2 and Python spell a code point differently.
        sql = _literal(_BRACED.sub(r"\\u\1", query) if " REGEXP " in query else query)
        looks = query.startswith(("SELECT", "PRAGMA"))
        if looked and not looks:
            yield "\n".join(step)
            step = [_LOAD]
        step.append(f"show({sql})" if looks else f"database.executescript({sql})")
        looked = looks
    yield "\n".join(step)


def _literal(sql: str) -> str:
    readable = sql.replace("\n", "").isprintable() and '"""' not in sql
    return f'r"""\n{sql}\n"""' if readable else repr(sql)
