import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Most tests in these folders start Dagster runs or servers.
SLOW_FOLDERS = [ROOT / "tests" / name for name in ("definitions", "pipeline", "server")]
# These start a Dagster run, a process, a server or a browser, or read the real data sets.
SLOW_FIXTURES = {"browser", "bubblewrap", "cli", "corpus", "graded", "server", "shared", "starter"}


@pytest.hookimpl(tryfirst=True)  # Before `-m` selects by marker.
def pytest_collection_modifyitems(items):
    """Mark tests as slow by their folder and their fixtures, so that a new one needs no mark."""
    for item in items:
        if item.path.parent in SLOW_FOLDERS or SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def dagster_home(tmp_path_factory):
    """No test touches the user's own Dagster instance."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAGSTER_HOME", str(home := tmp_path_factory.mktemp("dagster")))
        yield home


@pytest.fixture(scope="session")
def cli():
    """Runs the command line in a process of its own, and expects an exit code."""

    def run(*arguments, code=0, cwd=None, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "scrubgym", *map(str, arguments)],
            capture_output=True,
            text=True,
            cwd=cwd,
            env={**os.environ, **(env or {})},
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def bubblewrap():
    """Skips where bubblewrap cannot start, or fails if SCRUBGYM_REQUIRE_SANDBOX is set."""
    from scrubgym.sandbox.code import SandboxError, check_sandbox

    try:
        check_sandbox("bubblewrap")
    except SandboxError as error:
        give_up = pytest.fail if os.environ.get("SCRUBGYM_REQUIRE_SANDBOX") else pytest.skip
        give_up(str(error))


@pytest.fixture(scope="session")
def shared():
    """Public data sets that are kept beside the checkout, because they are not ours to ship."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data sets in ../shared/data are not here")
    return folder
