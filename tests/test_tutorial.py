"""The tutorial's sessions and commands print what it says that they do."""

import doctest
import shlex
import sys

import pytest
from typer.testing import CliRunner

from scrubgym.cli.commands import app
from tests.manual import code_blocks

PAGE = "docs/tutorial.md"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "staff.yaml").write_text(*code_blocks(PAGE, "yaml"))
    (tmp_path / "staff_agent.py").write_text(*code_blocks(PAGE, "python"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])  # `run` adds the current folder to it.
    return tmp_path


def test_the_python_session_prints_what_is_shown():
    session = "".join(code_blocks(PAGE, "pycon"))
    examples = doctest.DocTestParser().get_doctest(session, {}, PAGE, PAGE, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted) == (0, session.count(">>> "))


@pytest.mark.slow
def test_the_commands_print_what_is_shown(folder):
    for step in "".join(code_blocks(PAGE, "console")).split("$ scrubgym ")[1:]:
        arguments, _, shown = step.partition("\n")
        result = CliRunner().invoke(app, shlex.split(arguments))
        assert result.exit_code == 0, result.output
        assert result.output.endswith(shown)
    assert "staff_agent:clean" in (folder / "report.html").read_text("utf-8")
