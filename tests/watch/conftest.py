import pytest
from playwright.sync_api import sync_playwright
from watch_support import CHROMIUM, Tab, Watcher


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM).new_context()


@pytest.fixture
def watch(browser):
    """Starts a watcher, and opens its page."""
    started = []

    def start(folder, *options):
        started.append(watcher := Watcher(folder, *options))
        return watcher, Tab(browser, watcher.url)

    yield start
    for page in browser.pages:
        page.close()
    for watcher in started:
        watcher.stop()
