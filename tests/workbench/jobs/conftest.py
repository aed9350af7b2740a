import pytest

from tests.workbench.cli.conftest import command
from tests.workbench.polars.conftest import record

__all__ = ["command", "record"]


@pytest.fixture
def capsys(capfd):
    """`record` captures by descriptor, and a test can capture in only one way."""
    return capfd
