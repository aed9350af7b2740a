import re
from pathlib import Path

from morselflow.sql.functions.aggregates import AGGREGATES
from morselflow.sql.functions.registry import SCALARS
from morselflow.sql.functions.windows import WINDOW_FUNCTIONS

PAGE = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")


def test_it_lists_every_function_and_no_other():
    table = PAGE.partition("### Functions\n\n")[2].partition("\n\n")[0]
    assert set(re.findall(r"`(\w+)`", table)) == {*SCALARS, *AGGREGATES, *WINDOW_FUNCTIONS, "today", "now"}
