import csv
import shutil

import pytest

import scrubgym
from tests.report.agents import AGENT, MARKUP, STORED


@pytest.fixture(scope="session")
def graded(tmp_path_factory):
    """A folder with the corpus, and two agents graded on it: one of them hands in markup."""
    folder = tmp_path_factory.mktemp("graded")
    corpus = shutil.copytree(STORED / "corpus", folder / "corpus")
    scrubgym.grade(corpus, shutil.copytree(STORED / "outputs", folder / "heuristic"))

    (outputs := folder / AGENT).mkdir()
    task = "table_easy-c88e7a50eee6"
    answer = scrubgym.unpack(corpus, folder / "tasks", answers=True) / task / "answer.csv"
    header, first, *rest = csv.reader(answer.read_text("utf-8").splitlines())
    first[header.index("DIVISION")] = MARKUP
    with (outputs / f"{task}.csv").open("w", newline="") as file:
        csv.writer(file).writerows([header, first, *rest])
    (outputs / "json_hard-bdc7674b51cf.json").write_bytes(b"</pre>\xff" + MARKUP.encode())
    (outputs / "clean-62a43f8eefb7.sqlite").mkdir()
    scrubgym.grade(corpus, outputs, report=folder / "report.html")
    return folder
