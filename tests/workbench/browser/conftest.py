import os
from contextlib import ExitStack, closing
from itertools import count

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
def opened(browser, tmp_path):
    """Opens a recording, or a page's text, as one HTML file with the network off."""
    paths = (tmp_path / f"{number}.html" for number in count())
    with ExitStack() as tabs:

        def opened(page):
            path = next(paths)
            path.write_text(page if isinstance(page, str) else page.to_html(), encoding="utf-8")
            tab = tabs.enter_context(closing(Tab(browser, path.as_uri(), offline=True)))
            tab.page.locator("[data-viewer], iframe").first.wait_for()
            return tab

        yield opened
