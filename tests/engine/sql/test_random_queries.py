import pytest

from tests.support.random_sql import random_query
from tests.support.sql import assert_agrees


@pytest.mark.parametrize("seed", range(150))
def test_it_gives_duckdbs_answer(seed):
    assert_agrees(random_query(seed), spill=seed % 5 == 0)
