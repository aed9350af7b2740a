"""Reading a Polars frame as it was written."""

import pickle

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from planscope.capture.tap.tracing import tracer
from planscope.capture.written import UnreadableError, expression_of, nodes_of, read_frames, tree_of


def tables():
    return pl.LazyFrame({"a": [1, 204, None], "b": [0.2, 2.0, 3.0]}), pl.LazyFrame({"a": [1, 3], "c": [4, 5]})


CALLS = {
    "a.filter(pl.col('a') > 1).with_columns(x=1).sum()": "filter with_columns sum sum sum",
    "a.sort('b').head(2).top_k(1, by='a').tail(1)": "sort head top_k top_k tail",
    "a.clone().drop('b').rename({'a': 'x'}).unique().drop_nulls()": "drop rename unique drop_nulls",
    "a.group_by('a').having(pl.len() > 0).agg('b').explode('b')": "agg explode",
    "a.group_by('a').head(1).cast({'a': pl.Int32}).reverse()": "head head cast reverse reverse reverse",
    "a.join(b.select('a'), on='a').with_row_index().cache()": "LazyFrame select join with_row_index cache",
    "pl.concat([a.fill_null(0), b], how='diagonal')": "fill_null LazyFrame concat",
    "a.pivot('a', [1], index='b', values='b').unpivot()": "pivot unpivot",
    "a.drop_nulls().rolling('a', period='2i').agg(pl.len())": "drop_nulls agg",
    "a.pipe_with_schema(lambda f, s: f.select([*s][0])).sort('a')": "- sort",
    "a.sql('select a from self').sort('a')": "sql sort",
}


@pytest.mark.parametrize("text", CALLS)
def test_each_node_has_its_call_and_the_last_gives_the_same_frame(text):
    with tracer().tracing():
        a, b = tables()
        query = eval(text, {"pl": pl, "a": a, "b": b})
        [root] = read_frames([query])
    methods = [node.call.method if node.call else "-" for node in nodes_of([root])]
    assert methods == ["LazyFrame", *CALLS[text].split()]
    assert root.schema == query.collect_schema()
    assert_frame_equal(root.frame().collect(), query.collect(), check_row_order=False)


def test_a_frame_built_out_of_sight_has_steps_and_no_calls():
    a, _ = tables()
    [root] = read_frames([a.filter(pl.col("a") > 1).select("b")])
    assert [(node.kind, node.call) for node in nodes_of([root])] == [
        ("DataFrameScan", None),
        ("Filter", None),
        ("Select", None),
    ]
    assert_frame_equal(nodes_of([root])[0].table, a.collect())
    assert root.inputs[0].frame().collect().rows() == [(204, 2.0)]


def test_a_step_runs_on_other_inputs_and_with_other_arguments():
    a, b = tables()
    [root] = read_frames([a.filter(pl.col("a") > 1)])
    assert root.on(b).collect().rows() == [(3, 5)]
    changed = root.on(b, predicate=tree_of(~expression_of(root.fields["predicate"])))
    assert changed.collect().rows() == [(1, 4)]
    assert [node.kind for node in nodes_of(read_frames([changed]))] == ["DataFrameScan", "Filter"]


def test_what_frames_share_is_read_once():
    shared = tables()[0].filter(pl.col("a") > 1)
    first, second = read_frames([shared.join(shared, on="a"), shared.head(1)])
    assert first.inputs[0] is first.inputs[1] is second.inputs[0]


def test_a_python_function_is_the_same_function_and_not_a_copy():
    seen, dumps = [], pickle.dumps
    noting = pl.col("a").map_elements(lambda value: seen.append(value) or 0, return_dtype=pl.Int64)
    [root] = read_frames([tables()[1].select(noting).map_batches(lambda frame: seen.append("all") or frame)])
    root.frame().collect()
    assert seen[-1] == "all"
    assert sorted(seen[:-1]) == [1, 3]
    assert pickle.dumps is dumps


def test_a_long_query_is_read_without_recursion():
    query = tables()[1]
    for _ in range(1200):
        query = query.head(5)
    [root] = read_frames([query])
    assert len(nodes_of([root])) == 1201
    assert root.schema.names() == ["a", "c"]


def test_a_table_of_several_blocks_is_read_whole():
    table = pl.DataFrame({"byte": [204, 204, 204, 7, 255] * 300_000}, schema={"byte": pl.UInt8})
    assert_frame_equal(read_frames([table.lazy()])[0].table, table)


def test_python_objects_cannot_be_read():
    with pytest.raises(UnreadableError, match="Object"):
        read_frames([pl.LazyFrame({"o": [object()]})])
