import pytest

import scrubgym
from scrubgym.agents.llm import endpoint
from scrubgym.corpus.corpus import Corpus
from tests.agents.endpoint import KEY, serving

RECIPE = """
recipe: 1
name: small
tasks:
  - {name: table, env: tabular, difficulty: easy, domains: all, rows: 60, count: 4}
  - {name: database, env: sqlite, goal: clean, difficulty: easy, domains: all, rows: 60, count: 4}
  - {name: document, env: json, difficulty: easy, domains: all, count: 4}
splits: {train: 0.75, test: 0.25}
"""


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    (folder / "recipe.yaml").write_text(RECIPE)
    scrubgym.build(folder / "recipe.yaml", folder / "corpus", seed=1)
    return folder / "corpus"


@pytest.fixture(scope="session")
def tasks(corpus):
    """A table, a database and a document, four times over."""
    return [bundle.task for bundle in Corpus.open(corpus)]


@pytest.fixture
def mock(monkeypatch):
    monkeypatch.setattr(endpoint, "_FIRST_PAUSE", 0.01)
    with serving() as served:
        monkeypatch.setenv("API_BASE_URL", served.url)
        monkeypatch.setenv("MODEL_NAME", "lab/model-1")
        monkeypatch.setenv("HF_TOKEN", KEY)
        monkeypatch.delenv("OPENAI_API_KEY", raising=False)
        monkeypatch.delenv("ENV_URL", raising=False)
        yield served


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
