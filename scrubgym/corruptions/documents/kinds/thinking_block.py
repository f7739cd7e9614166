import re

from scrubgym.core.streams import Stream
from scrubgym.corruptions.documents.base import EnvelopeCorruption

_TAGS = ("think", "think", "thinking", "reasoning")
_THOUGHTS = (
    'A first try would be {{"{key}": null}}. No, that leaves out too much.',
    'The user wants JSON. Is {{"{key}": "..."}} enough? I had better fill in every field.',
    'Draft: {{"result": [{{"{key}": 0}}]}}\nThat does not fit the schema, so I will start again.',
)
_KEY = re.compile(r'"(\w+)"\s*:')
_BLOCK = re.compile(rf"\A\s*<({'|'.join(_TAGS)})>.*?</\1>\s*", re.DOTALL)


class ThinkingBlock(EnvelopeCorruption):
    """A model's reasoning comes first, in `<think>` tags, and holds a draft object."""

    kind = "thinking_block"
    witness = "the tags around the reasoning"
    layer = 5

    def wrap(self, text: str, rng: Stream) -> str:
        key, tag = rng.choice(_KEY.findall(text) or ["value"]), rng.choice(_TAGS)
        return f"<{tag}>\n{rng.choice(_THOUGHTS).format(key=key)}\n</{tag}>\n\n{text}"

    def unwrap(self, text: str) -> str:
        return _BLOCK.sub("", text)
