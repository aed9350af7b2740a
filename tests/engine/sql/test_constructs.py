"""Each query in `cases` gives DuckDB's names, types and rows, on tables with nulls and on empty ones."""

from pathlib import Path

import pytest

from tests.support.sql import assert_agrees

CASES = [
    pytest.param(query.strip(), id=f"{file.stem}-{number}")
    for file in sorted(Path(__file__).with_name("cases").iterdir())
    for number, query in enumerate(file.read_text(encoding="utf-8").split(";\n")[:-1], 1)
]


@pytest.mark.parametrize("query", CASES)
def test_query(query):
    assert_agrees(query, spill=True)
    assert_agrees(query, empty=True)
