"""The exported folders. with_harbor.py has Harbor itself run them."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import replace

import pytest

import scrubgym
from scrubgym import ScrubgymError
from scrubgym.core.task_folder import output_file, working_files
from scrubgym.corpus.corpus import Corpus
from scrubgym.trainers.harbor.exporting import _config
from scrubgym.trainers.harbor.verifier import verify
from tests.trainers.test_exports import files

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def exported(small_corpus, tmp_path_factory):
    """Each task, with its folder."""
    out = scrubgym.export(small_corpus, to="harbor", out=tmp_path_factory.mktemp("harbor") / "out")
    return [(b.task, out / b.task.split / b.task.id) for b in Corpus.open(small_corpus)]


def test_the_agents_image_is_built_from_the_public_half_alone(exported):
    for task, folder in exported:
        built_from = files(folder / "environment")
        assert b"scrubgym" not in built_from.pop("Dockerfile")
        assert built_from == {f"task/{name}": data for name, data in working_files(task).items()}
        assert task.brief.strip() in (folder / "instruction.md").read_text("utf-8")


def test_the_verifier_is_apart_from_the_agent_and_neither_has_a_network(exported):
    for task, folder in exported:
        config = tomllib.loads((folder / "task.toml").read_text("utf-8"))
        assert config["artifacts"] == [f"/task/{output_file(task)}"]
        assert config["verifier"]["environment_mode"] == "separate"
        for environment in (config["environment"], config["verifier"]["environment"]):
            assert environment["network_mode"] == "no-network"


def test_the_solution_scores_1_and_a_link_to_it_or_no_output_0(exported, tmp_path):
    for task, folder in exported:
        solution = folder / "solution" / output_file(task)
        (link := tmp_path / task.id).symlink_to(solution)
        for output, reward in ((link, 0), (tmp_path / "absent", 0), (solution, 1)):
            verify(folder / "tests", output, tmp_path)
            assert float((tmp_path / "reward.txt").read_text()) == reward
        assert json.loads((tmp_path / "result.json").read_bytes())["passed"]


def test_the_grader_that_is_shipped_runs_without_this_checkout(exported, tmp_path):
    task, folder = exported[0]
    zipfile.ZipFile(folder / "tests" / "grader.zip").extractall(tmp_path / "grader")
    # With -S, no .pth file leads Python to an editable install.
    libraries = [entry for entry in sys.path if entry.endswith("site-packages")]
    command = [sys.executable, "-S", "-P", "-m", "scrubgym.trainers.harbor.verifier"]
    subprocess.run(
        [*command, folder / "tests", folder / "solution" / output_file(task), tmp_path],
        env={"PYTHONPATH": os.pathsep.join([str(tmp_path / "grader"), *libraries])},
        check=True,
    )
    assert (tmp_path / "reward.txt").read_text() == "1.0\n"


@pytest.mark.parametrize(("name", "given"), [("_données", "donn_es-"), ("売上", "")])
def test_a_name_is_one_that_harbor_takes(exported, name, given):
    task = replace(exported[0][0], id=f"{name}-0123456789ab", name=name)
    config = tomllib.loads(_config(task))
    assert config["task"]["name"] == f"scrubgym/{given}0123456789ab"
    assert config["metadata"]["task"] == name


def test_a_corpus_without_answers_is_refused(small_corpus, tmp_path):
    public = scrubgym.export(small_corpus, to="public", out=tmp_path / "public")
    with pytest.raises(ScrubgymError, match="no private/"):
        scrubgym.export(public, to="harbor", out=tmp_path / "harbor")
