"""The README.md that makes a folder a Hugging Face dataset."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from scrubgym.corpus.manifest import Manifest
from scrubgym.errors import ScrubgymError

CARD = "README.md"

Configs = Mapping[str, Mapping[str, Sequence[str]]]
"""Files by config and then by split. `load_dataset` loads the first config by default."""

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!:@]")


def card(
    template: str, manifest: Manifest, configs: Configs, header: Mapping[str, Any], **facts: Any
) -> bytes:
    """Render a dataset card.

    `header` adds to the YAML front matter that `datasets` and the Hub read, and `facts` fill the
    template.
    """
    names = split_names({shard.split: None for shard in manifest.shards})
    listed = [
        {
            "config_name": config,
            **({"default": True} if position == 0 else {}),
            "data_files": [{"split": names[s], "path": list(files)} for s, files in splits.items()],
        }
        for position, (config, splits) in enumerate(configs.items())
    ]
    about = {
        "pretty_name": manifest.name,
        "task_categories": ["text-generation"],
        "tags": ["scrubgym", "data-cleaning", "agents"],
        "configs": listed,
        **header,
    }
    templates = Environment(
        loader=PackageLoader("scrubgym.trainers"),
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    body = templates.get_template(template).render(manifest=manifest, splits=names, **facts)
    return f"---\n{yaml.safe_dump(about, sort_keys=False)}---\n\n{body}".encode()


def split_names(splits: Collection[str]) -> dict[str, str]:
    """Map each split to a name that `datasets` accepts: it forbids hyphens and reserves `all`."""
    names = {split: re.sub(r"\W|(?i:(?<=^all))$", "_", split) for split in splits}
    for split, name in names.items():
        if name != split and list(names.values()).count(name) > 1:
            raise ScrubgymError(
                f"Hugging Face would call the split {split!r} {name!r}, as it does another. "
                "Rename one in the recipe."
            )
    return names


def _as_text(value: object) -> str:
    """Escape Markdown, so that a recipe's text cannot become a link, a tag or a table row."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
