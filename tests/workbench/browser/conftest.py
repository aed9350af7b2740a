import os

import pytest

from tests.workbench.browser.driving import NO_BROWSER, find_browser, launched


@pytest.fixture(scope="module")
def browser():
    program = find_browser()
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
    with launched(program) as browser:
        yield browser
