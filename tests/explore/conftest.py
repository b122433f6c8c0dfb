import pytest
from playwright.sync_api import expect

from tests.api.conftest import environment  # noqa: F401
from tests.explore.support import AVX2, SAMPLE, explore
from tools.screenshot import CHROMIUM, chromium

LAPTOP = {"width": 1366, "height": 700}
PATIENCE = 120_000  # In milliseconds, for a busy machine.

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return explore(SAMPLE, tmp_path_factory.mktemp("sample"), *AVX2)


# Playwright holds the thread's event loop, so it must be gone before another module runs.
@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None:
        pytest.skip("chromium is not installed")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. A console message, error, dialog or request fails the test."""
    trouble, path = [], tmp_path / "visited.html"
    context = browser.new_context(viewport=LAPTOP, offline=True)
    context.set_default_timeout(PATIENCE)
    context.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
    context.on("console", lambda message: trouble.append(message.text))
    context.on("weberror", lambda event: trouble.append(event.error))
    context.on("dialog", lambda dialog: (trouble.append(dialog), dialog.dismiss()))

    def visit(html, ready="body[data-function]", **viewport):
        path.write_text(html, "utf-8")
        page = context.new_page()
        page.set_viewport_size(LAPTOP | viewport)
        page.goto(path.as_uri())
        page.wait_for_selector(ready)
        return page

    yield visit
    context.close()
    assert trouble == []
