import os

import pytest

import scrubgym
from tests.trainers.solutions import SMALL

# Or these libraries report each use to their makers. They read the settings on import.
os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    """Of each built-in name, two tasks in `train` and one in `test`."""
    corpus = tmp_path_factory.mktemp("starter") / "corpus"
    scrubgym.build("starter", corpus, seed=1, count=3)
    return corpus


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    (recipe := tmp_path_factory.mktemp("small") / "small.yaml").write_text(SMALL)
    return recipe


@pytest.fixture(scope="session")
def small_corpus(small):
    scrubgym.build(small, small.with_name("corpus"), seed=1, workers=1)
    return small.with_name("corpus")


@pytest.fixture(autouse=True)
def own_caches(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
