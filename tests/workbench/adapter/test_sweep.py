"""Every public method of Polars' frames and expressions gives Polars' frame through the adapter."""

import re

import polars as pl
import pytest

import morselflow
from planscope import MorselflowEngine
from tests.support.comparing import assert_same
from tests.support.sweep import EXPRESSION_CALLS, FRAME_CALLS, delegated_in, query_of

NAMESPACES = ["arr", "bin", "cat", "dt", "ext", "list", "map", "name", "str", "struct"]
RUN_OR_WRITE = """collect collect_async collect_batches execute describe sink_batches sink_csv sink_ipc
sink_ndjson sink_parquet"""
"""These are in test_engine.py and test_files.py."""
BUILD_NO_QUERY = """meta collect_schema columns dtypes schema width explain show show_graph remote
from_lazyframe_resolver sink_delta sink_iceberg"""
"""These only look at a frame, or need a service or a package that the tests do not have."""


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("text", EXPRESSION_CALLS + FRAME_CALLS)
def test_it_gives_polars_frame(text):
    query = query_of(text)
    expected = query.collect()
    # With several morsels, a call that was wrongly taken to go row by row gives another result.
    with morselflow.Config(morsel_rows=4, threads=1):
        result = query.collect(engine=MorselflowEngine())
    assert_same(result, expected)
    assert result.shape == expected.shape


def public(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


def test_no_public_method_is_left_out():
    expressions, frames = " ".join(EXPRESSION_CALLS), " ".join(FRAME_CALLS)
    left_out = {*RUN_OR_WRITE.split(), *BUILD_NO_QUERY.split()}
    wanted = [(name, expressions) for name in public(pl.Expr) - left_out - set(NAMESPACES)]
    for namespace in NAMESPACES:
        methods = public(type(getattr(pl.col("x"), namespace)))
        wanted += [(f"{namespace}.{name}", expressions) for name in methods]
    wanted += [(name, frames) for name in public(pl.LazyFrame) - left_out]
    wanted += [(name, frames) for name in public(type(pl.LazyFrame().group_by("x")))]
    assert [name for name, calls in wanted if not re.search(rf"\.{re.escape(name)}\(", calls)] == []


@pytest.mark.parametrize(
    "text",
    [
        "i.sum().over('g')",
        "k.rolling_sum(2)",
        "s.str.extract(r'(\\d)', 1)",
        "ts.dt.truncate('1h')",
        "l.list.eval(pl.element() * 2)",
        "cs.integer().max().name.suffix('_m')",
        "lf.drop_nulls().reverse()",
        "few.join_asof(other, on='k', by='g', check_sortedness=False)",
        "few.group_by('g').having(pl.len() > 1).agg(pl.all().sum())",
        "lf.group_by_dynamic('k', every='3i').agg(i.sum())",
    ],
)
def test_what_morselflow_has_is_not_left_to_polars(text):
    assert delegated_in(query_of(text)) == []
