"""Every family keeps one contract, and shared code knows none of them by name."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import scrubgym
from scrubgym.core.families import family_info, family_names
from scrubgym.plugins import check_family

PACKAGE = Path(scrubgym.__file__).parent
SHARED = ("core", "corpus", "agents", "pipeline", "report", "server", "trainers", "assets")
MODULES = {"spec", "generate", "env", "grade", "solver", "baselines", "view"}


@pytest.mark.slow
@pytest.mark.parametrize("env", family_names())
def test_the_family_conforms(env):
    check_family(env, "demo")


def test_the_built_in_families_keep_their_order():
    assert family_names()[:3] == ("tabular", "sqlite", "json")


def test_each_folder_of_envs_is_an_installed_family_with_the_same_modules():
    folders = {path.parent for path in PACKAGE.glob("envs/*/__init__.py")}
    packages = {family_info(env).package for env in family_names()}
    assert {f"scrubgym.envs.{folder.name}" for folder in folders} == packages
    for folder in folders:
        assert {path.stem for path in folder.iterdir()} >= MODULES


def names_in(source):
    """`json` is also a format, so it counts where it is compared, or is a key, or is an `env`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(value=str(name)) if name != "json" and name in family_names():
                yield name
            case ast.Compare() | ast.Assign() | ast.keyword():
                if re.search(r"env\b.{0,12}'json'", ast.unparse(node)):
                    yield "json"
            case ast.Dict(keys=keys) if any(getattr(k, "value", None) == "json" for k in keys):
                yield "json"


def test_shared_code_names_no_family():
    assert set(names_in("if task.env == 'json': f('sqlite', mode='json')")) == {"json", "sqlite"}
    files = [path for folder in SHARED for path in (PACKAGE / folder).rglob("*.py")]
    assert [(p.name, name) for p in files for name in names_in(p.read_text("utf-8"))] == []
    quoted = re.compile(rf"""["'/]({"|".join(family_names())})["'|)]""")
    pages = [*PACKAGE.glob("server/page/*"), *PACKAGE.glob("report/templates/*")]
    assert [path.name for path in pages if quoted.search(path.read_text("utf-8"))] == []


def test_finding_the_families_imports_none_of_their_modules():
    code = (
        "import sys; from scrubgym.core.families import family_names; family_names();"
        "print([m for m in sys.modules if m.startswith('scrubgym.envs.') and m.count('.') > 2])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
