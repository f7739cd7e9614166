import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / name).read_text("utf-8")


def code_blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)


def section_blocks(name, heading, language):
    """The code blocks between a second-level heading and the next one."""
    section = page(name).split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```", section, re.DOTALL | re.MULTILINE)
