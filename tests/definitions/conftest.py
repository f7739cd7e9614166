import pytest

import scrubgym
from scrubgym.definitions.instance import open_instance
from tests.drawing import people


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A project with ten small tasks in a release, two of them anchors, and its own instance."""
    monkeypatch.delenv("DAGSTER_HOME")
    folder = scrubgym.init(tmp_path / "benchmark")
    (folder / "recipe.yaml").write_text(people(difficulty="easy", count=10, rows=40), "utf-8")
    settings = folder / "scrubgym.yaml"
    settings.write_text(settings.read_text().replace("anchors: 0.1", "anchors: 0.2"))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def instance(project):
    with open_instance(project / "instance") as instance:
        yield instance


@pytest.fixture(scope="session")
def small_tasks(tmp_path_factory):
    """A recipe of six shards, and the corpus that an unbroken build of it gives with seed 1."""
    folder = tmp_path_factory.mktemp("unbroken")
    text = """
        recipe: 1
        name: r
        tables: {t: {rows: 20, columns: {id: {type: id}, n: {type: int, min: 1, max: 999}}}}
        tasks: [{name: t, count: 600, corruptions: [{kind: whitespace, rate: 0.2}]}]
    """
    (folder / "recipe.yaml").write_text(text, "utf-8")
    scrubgym.build(folder / "recipe.yaml", folder / "corpus", seed=1, workers=1)
    return folder / "recipe.yaml", folder / "corpus"
