"""The family in which every cell looks right, and the totals do not match the controls."""

import json

from scrubgym.core.bundle import Task
from scrubgym.generation.family import Family

_FILE_ADVICE = """\
The tables are UTF-8. An empty field is null, and nothing else is: `NA` and `None` may be labels. \
A table that the archive leaves out counts as unchanged. In the folder of an export:

```python
import zipfile

import pandas as pd

table = pd.read_csv({name}, keep_default_na=False, na_values=[""])
with zipfile.ZipFile("output.zip", "w") as archive:
    archive.writestr({name}, table.to_csv(index=False))
```"""


def _file_advice(task: Task) -> str:
    schema = json.loads(task.files[json.loads(task.rules)["exports"][0] + "schema.json"])
    return _FILE_ADVICE.format(name=json.dumps(f"{schema['tables'][0]['name']}.csv"))


def _output_suffix(task: Task) -> str:
    return ".py" if json.loads(task.rules)["goal"] == "write_cleaner" else ".zip"


FAMILY = Family(
    __name__,
    title="Warehouse",
    description="Find out why a warehouse disagrees with its controls, and undo it.",
    output_suffix=_output_suffix,
    answer_name="answer.zip",
    file_advice=_file_advice,
    position=4,
)
