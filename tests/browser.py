"""A real Chromium, for the tests of pages. Import the fixture `browser` from here."""

import os
import shutil

import pytest

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


# While Playwright runs, `asyncio.run` fails in its thread, so it must not outlive the module.
@pytest.fixture(scope="module")
def browser():
    """Skips where no Chromium is on PATH, or fails if SCRUBGYM_REQUIRE_BROWSER is set."""
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("SCRUBGYM_REQUIRE_BROWSER") else pytest.skip
        give_up(f"there is no Chromium on PATH (looked for {', '.join(_NAMES)})")

    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=_OFFLINE) as chromium,
    ):
        yield chromium
