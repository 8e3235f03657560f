import shutil

import pytest

from tests.conftest import require

pytest.register_assert_rewrite("tests.dashboard.tab")

CHROMIUM = shutil.which("chromium")
STAY_ON_LOOPBACK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


# Playwright keeps an event loop running in this thread, where other packages call asyncio.run.
@pytest.fixture(scope="package")
def browser():
    require(CHROMIUM, "Chromium is not installed: put chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=STAY_ON_LOOPBACK)


@pytest.fixture
def visit(browser, start):
    """Opens a tab on a server. Any console error or call to another origin fails the test.

    It depends on `start` so that the tabs close before their servers do.
    """
    from tests.dashboard.tab import Tab

    tabs = []

    def open_tab(server, path="/", **options):
        tabs.append(Tab(browser.new_page(**options), server.url))
        tabs[-1].page.goto(server.url + path)
        return tabs[-1]

    yield open_tab
    for tab in tabs:
        tab.page.context.close()
    assert [fault for tab in tabs for fault in tab.faults()] == []


@pytest.fixture
def idle(start):
    """A server with no worker, for behaviour that needs no trained model."""
    return start(worker=False)
