"""The family in which an agent works on a database, in SQL."""

from scrubgym.generation.family import Family

_FILE_ADVICE = """\
The database is `input.sqlite`. Work on a copy of it, commit, and close the connection:

```python
import os, shutil, sqlite3

if not os.path.exists("output.sqlite"):
    shutil.copy("input.sqlite", "output.sqlite")
database = sqlite3.connect("output.sqlite")
print(database.execute("SELECT sql FROM sqlite_schema").fetchall())
database.commit()
database.close()
```

Change tables with SQL, since pandas' `to_sql` loses their keys and types. Put names in double \
quotes. A view can use only SQLite's own functions, and not those that you register in Python."""

FAMILY = Family(
    __name__,
    title="SQLite",
    description="Clean, normalize or reconcile a database in SQL. Graded against a hidden answer.",
    output_suffix=".sqlite",
    answer_name="answer.sqlite",
    position=2,
    file_advice=_FILE_ADVICE,
)
