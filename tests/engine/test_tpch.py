"""The 22 TPC-H queries give Polars' answers, with no fallback, and keep the runtime's rules."""

from functools import cache

import polars
import pytest

import morselflow as pl
import planscope_gallery
from morselflow.style import Style
from tests.support.comparing import assert_same
from tests.support.gallery import TPCH, gallery_query
from tests.support.rules import run_checked

TINY = 997


@cache
def polars_answer(name, floats):
    with planscope_gallery.dataset(floats=floats):
        return gallery_query(name, polars).collect()


@pytest.mark.parametrize("floats", [False, True], ids=["decimal", "float"])
@pytest.mark.parametrize("morsel_rows", [None, TINY], ids=["default", "tiny"])
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", TPCH)
def test_streaming(name, threads, morsel_rows, floats):
    with planscope_gallery.dataset(floats=floats), pl.Config(threads=threads, morsel_rows=morsel_rows):
        result, graph, _ = run_checked(gallery_query(name, pl))
    assert result.height > 0
    assert_same(result, polars_answer(name, floats))
    assert Style.FALLBACK not in {node.compute.style for node in graph.nodes}


@pytest.mark.parametrize("name", TPCH)
def test_in_memory(name):
    assert_same(gallery_query(name, pl).collect(engine="in-memory"), polars_answer(name, False))


@pytest.mark.parametrize("name", TPCH)
def test_under_a_memory_limit(name):
    with pl.Config(memory_limit="1MB", threads=1, lanes=2):
        result, _, _ = run_checked(gallery_query(name, pl))
    assert_same(result, polars_answer(name, False))
