"""The family in which every cell looks right, and the totals do not match the controls."""

import json

from scrubgym.core.bundle import Task
from scrubgym.generation.family import Family

_FILE_ADVICE = """\
The tables are UTF-8. An empty field is null, and nothing else is: `NA` and `None` may be labels. \
A table that the archive leaves out counts as unchanged. For a table called `sales`:

```python
import zipfile

import pandas as pd

sales = pd.read_csv("sales.csv", keep_default_na=False, na_values=[""])
with zipfile.ZipFile("output.zip", "w") as archive:
    archive.writestr("sales.csv", sales.to_csv(index=False))
```"""


def _output_suffix(task: Task) -> str:
    return ".py" if json.loads(task.rules)["goal"] == "write_cleaner" else ".zip"


FAMILY = Family(
    __name__,
    title="Warehouse",
    description="Find out why a warehouse disagrees with its controls, and undo it.",
    output_suffix=_output_suffix,
    answer_name="answer.zip",
    file_advice=_FILE_ADVICE,
    position=4,
)
