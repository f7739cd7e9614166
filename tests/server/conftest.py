import pytest

from tests.server.servers import CORPUS, TOKEN, serving


@pytest.fixture(scope="session")
def drawn():
    """On the built-in tasks, with every default."""
    with serving() as server:
        yield server


@pytest.fixture(scope="session")
def stored():
    with serving("--corpus", CORPUS) as server:
        yield server


@pytest.fixture(scope="session")
def locked():
    options = ("--sealed", "--token", TOKEN, "--require-session")
    with serving("--corpus", CORPUS, *options, token=TOKEN) as server:
        yield server
