"""docs/architecture.md names the folders that exist, in the order that import-linter enforces."""

import re
import tomllib

from tests.manual import ROOT, page

PAGE = "docs/architecture.md"
PACKAGE = ROOT / "scrubgym"


def folders_by_row(heading):
    """The folders in the first column of the first table under a heading."""
    table = page(PAGE).split(f"\n## {heading}\n")[1].split("| --- |\n")[1].split("\n\n")[0]
    return [set(re.findall(r"`([\w/]+)/`", row.split("|")[1])) for row in table.splitlines()]


def packages_in(folder):
    return {path.parent.relative_to(PACKAGE).as_posix() for path in folder.glob("*/*.py")}


def test_every_folder_is_listed_and_none_is_invented():
    assert set().union(*folders_by_row("The code")) == packages_in(PACKAGE)


def test_every_family_is_listed_and_none_is_invented():
    assert set().union(*folders_by_row("Families")) == packages_in(PACKAGE / "envs")


def test_every_family_has_the_modules_that_are_listed():
    modules = set(re.findall(r"^\| `(\w+)` \|", page(PAGE).split("| module |")[1], re.MULTILINE))
    assert len(modules) == 7
    for family in packages_in(PACKAGE / "envs"):
        assert modules <= {path.stem for path in (PACKAGE / family).iterdir()}, family


def test_the_folders_are_in_the_order_of_the_import_contract():
    contracts = tomllib.loads(page("pyproject.toml"))["tool"]["importlinter"]["contracts"]
    (layers,) = (c["layers"] for c in contracts if c.get("containers") == ["scrubgym"])
    rows = [set(layer.split(" | ")) & packages_in(PACKAGE) for layer in reversed(layers)]
    assert folders_by_row("The code") == [row for row in rows if row]


def test_every_path_that_is_mentioned_exists():
    paths = re.findall(r"`(\w[\w/]*(?:/|\.py))`", page(PAGE))
    assert "expectations/gx.py" in paths
    assert [p for p in paths if not (PACKAGE / p).exists() and not (ROOT / p).exists()] == []
