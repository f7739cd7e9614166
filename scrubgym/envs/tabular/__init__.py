"""The family in which an agent cleans a table with a set of operations."""

from scrubgym.generation.family import Family

_FILE_ADVICE = """\
The table is `input.csv`, and any related tables are under `context/`. They are UTF-8. An empty \
field is null, and nothing else is: `NA` and `None` may be real values, and `007` is not `7`. \
Read every cell as text, so that pandas changes none of them:

```python
import pandas as pd

table = pd.read_csv("input.csv", dtype=str, keep_default_na=False)
table.to_csv("output.csv", index=False)
```

Hand in the whole table. Its rows are matched by `_row`, so their order is free."""

FAMILY = Family(
    __name__,
    title="Tables",
    description="Clean a damaged table with a set of operations. Graded against a hidden answer.",
    output_suffix=".csv",
    answer_name="answer.csv",
    position=1,
    file_advice=_FILE_ADVICE,
)
