import os

import pytest

from tests.workbench.browser.driving import NO_BROWSER, Tab, find_browser, launched


@pytest.fixture(scope="module")
def browser():
    program = find_browser()
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    with launched(program) as browser:
        yield browser


@pytest.fixture
def open_tab(browser):
    """Every tab must end with no script error, and with no request to anywhere but its own server."""
    tabs = []

    def open_tab(server, **options):
        tabs.append((Tab(browser, server.url, reduced_motion="reduce", **options), server))
        return tabs[-1][0]

    yield open_tab
    for tab, _ in tabs:
        tab.page.context.close()
    for tab, server in tabs:
        assert tab.errors == []
        own = (f"http://127.0.0.1:{server.port}/", "data:", "blob:")
        assert [url for url in tab.requests if not url.startswith(own)] == []


@pytest.fixture
def tab(open_tab, server):
    tab = open_tab(server)
    tab.wait_for("examples/three_colours")
    return tab
