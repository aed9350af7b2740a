import pytest

from tests.workbench.serving import serving


@pytest.fixture(scope="module")
def server():
    with serving() as server:
        yield server
