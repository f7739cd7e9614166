import pytest

import scrubgym
from tests.manual import ROOT


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The example shop, five tasks of each name. Tests that change it work on a copy."""
    corpus = tmp_path_factory.mktemp("shop") / "corpus"
    scrubgym.build(ROOT / "examples" / "shop.yaml", corpus, seed=1, count=5)
    return corpus


@pytest.fixture(scope="session")
def unpacked(shop, tmp_path_factory):
    folder = scrubgym.unpack(shop, tmp_path_factory.mktemp("unpacked"), answers=True)
    return sorted(folder.iterdir())
