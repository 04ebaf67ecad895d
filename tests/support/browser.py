"""A real Chromium. Import both fixtures into a test module to use `page`."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.programs import skip_or_fail

# The first has no windows or menus to draw, and needs half the processor time.
_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


# Not for the session: while Playwright is open its event loop runs, and asyncio.run refuses to.
@pytest.fixture(scope="module")
def chromium():
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        skip_or_fail("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        yield browser
        browser.close()


@pytest.fixture
def page(chromium):
    """A desktop-sized page. A script's uncaught error fails the test."""
    errors = []
    with chromium.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []
