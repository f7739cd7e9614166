"""The family in which an agent repairs broken JSON."""

from scrubgym.generation.family import Family

_FILE_ADVICE = """\
The broken document is `input.txt`, and its schema is `schema.json`. Both are UTF-8. The output \
must be strict JSON, which has no `NaN`, no `Infinity` and no key twice in one object:

```python
import json

text = open("input.txt", encoding="utf-8", newline="").read()
document = {}  # Build this from `text`.
with open("output.json", "w", encoding="utf-8") as file:
    json.dump(document, file, allow_nan=False)
```

A Python float keeps about 16 digits, so copy any longer number as text."""

FAMILY = Family(
    __name__,
    title="JSON",
    description="Repair broken JSON so that it meets its schema. Graded against a hidden answer.",
    output_suffix=".json",
    answer_name="answer.json",
    position=3,
    file_advice=_FILE_ADVICE,
    min_code_steps=10,
    hint_keys=("hint",),
)
