import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / name).read_text("utf-8")


def code_blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)
