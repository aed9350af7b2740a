"""A query gives the same rows whatever its memory limit, and keeps near that limit."""

import numpy as np
import pyarrow as pa
import pytest

import morselflow as pl
from tests.support.comparing import assert_same
from tests.support.rules import node_named, run_checked

ROWS = 20_000
LIMIT = 160_000


def table(seed, frequent=0.0, rows=ROWS):
    """About 1 MB. A share of the rows has the key 7, and a tenth has none."""
    generator = np.random.default_rng(seed)
    keys = np.where(generator.random(rows) < frequent, 7, generator.integers(0, ROWS, rows))
    return pl.from_arrow(
        pa.table(
            {
                "key": pa.array(keys, mask=generator.random(rows) < 0.1),
                "text": pa.array(generator.integers(0, ROWS // 2, rows)).cast(pa.string()),
                "kind": pa.array(generator.choice(["a", "b", "c"], rows)).dictionary_encode(),
                "value": generator.integers(-99, 99, rows),
                "id": np.arange(rows),
            }
        )
    ).lazy()


def joined(how, **options):
    return lambda left, right: left.join(right, on="key", how=how, **options)


AGGREGATES = [
    pl.col("value").sum(),
    pl.col("id").first().alias("first"),
    pl.col("id").last().alias("last"),
    pl.col("kind").n_unique(),
]

# For each: the node that must spill, whether the rows have an order, and the query.
QUERIES = {
    "sort": ("sort", True, lambda a, b: a.sort("text")),
    "sort with ties": ("sort", True, lambda a, b: a.sort("kind", descending=True)),
    "sort by expressions": ("sort", True, lambda a, b: a.sort(pl.col("key") % 50, "kind", nulls_last=True)),
    "group-by": ("group-by", False, lambda a, b: a.group_by("key", "text").agg(AGGREGATES)),
    "group-by in order": (
        "group-by",
        True,
        lambda a, b: a.group_by("key", maintain_order=True).agg(AGGREGATES),
    ),
    "unique": ("group-by", False, lambda a, b: a.unique("key", keep="last")),
    "unique in order": (
        "is-first-distinct",
        True,
        lambda a, b: a.unique(["key", "kind"], maintain_order=True),
    ),
    **{f"{how} join": ("equi-join", False, joined(how)) for how in ("inner", "left", "right", "full")},
    "left join in order": ("equi-join", True, joined("left", maintain_order="left_right")),
    "full join in order": ("equi-join", True, joined("full", maintain_order="right_left")),
    "forced build side": ("equi-join", False, joined("full", build_side="force_left")),
    "join on expressions": (
        "equi-join",
        False,
        lambda a, b: a.join(b, on=[pl.col("id") // 2, pl.col("kind").cast(pl.String)]),
    ),
    "semi join": (
        "semi-join",
        True,
        lambda a, b: a.join(b, on=["key", "value"], how="semi", nulls_equal=True),
    ),
    "anti join": ("anti-join", True, joined("anti")),
    "is-in": ("is-in", True, lambda a, b: a.select(pl.col("key").is_in(pl.col("id").implode()))),
    "window": ("window", True, lambda a, b: a.with_columns(total=pl.col("value").cum_sum().over("text"))),
    "windows with no key in common": (
        "window",
        True,
        lambda a, b: a.with_columns(
            total=pl.col("value").cum_sum().over("text"),
            share=pl.col("value").sum().over(pl.col("id") // 3, "kind"),
            place=pl.col("id").rank().over("kind", "text"),
            least=pl.col("value").min().over(pl.col("id") % 5000),
        ),
    ),
    "reverse": ("reverse", True, lambda a, b: a.select(pl.col("text").reverse())),
    "backlog": ("multiplexer", True, lambda a, b: a.with_columns(pl.col("value") - pl.col("value").max())),
}


def spilled(query, tmp_path, limit=LIMIT):
    """The result goes to a function, so that no node holds it."""
    batches = []
    with pl.Config(memory_limit=limit, spill_dir=tmp_path, threads=1, lanes=2, morsel_rows=500):
        _, graph, _ = run_checked(query.sink_batches(lambda batch: batches.append(batch), lazy=True))
    assert list(tmp_path.iterdir()) == []
    return pl.from_arrow(pa.concat_tables(batch.to_arrow() for batch in batches)), graph


@pytest.mark.parametrize("frequent", [0.0, 0.6])
@pytest.mark.parametrize("name", QUERIES)
def test_spilling_changes_no_row(name, frequent, tmp_path):
    kind, ordered, make = QUERIES[name]
    query = make(table(0, frequent), table(1))
    result, graph = spilled(query, tmp_path)
    assert_same(result, query.collect(engine="in-memory"), ordered=ordered)
    memory = node_named(graph, kind).compute.memory
    assert memory.disk.written > 0 and memory.disk.read > 0
    assert memory.peak < 2 * LIMIT


@pytest.mark.parametrize("how", ["inner", "full"])
def test_a_key_that_is_too_frequent_on_both_sides_is_joined_in_blocks(how, tmp_path):
    left, right = table(0, 0.5, 900), table(1, 0.5, 700)
    totals = [pl.len(), *(pl.col(name).sum() for name in ("id", "id_right"))]
    query = left.join(right, on="key", how=how).select(*totals, pl.col("text_right").max())
    result, graph = spilled(query, tmp_path, 20_000)
    assert result.rows() == query.collect().rows()
    assert result.rows()[0][0] > 100_000
    assert node_named(graph, "equi-join").compute.memory.peak < 150_000


def test_a_part_that_is_still_too_large_is_partitioned_again(tmp_path):
    query = table(0).group_by("id").agg(pl.col("text").first())
    result, graph = spilled(query, tmp_path, 50_000)
    assert result.height == ROWS
    assert node_named(graph, "group-by").compute.report.partitions > 8


@pytest.mark.parametrize("name", ["sort", "group-by", "inner join", "anti join", "backlog"])
def test_a_query_may_stop_before_all_that_was_spilled_is_read(name, tmp_path):
    query = QUERIES[name][2](table(0), table(1)).filter(pl.col("value") != 1000).with_row_index().head(3)
    with pl.Config(disabled_rules=["top_k", "slice_pushdown"]):
        result, graph = spilled(query, tmp_path)
    assert result.height == 3
    assert node_named(graph, QUERIES[name][0]).compute.memory.disk.written > 0


def test_nothing_is_written_within_the_limit(tmp_path):
    with pl.Config(memory_limit="1GB", spill_dir=tmp_path / "spill"):
        _, graph, _ = run_checked(table(0).join(table(1), on="key").sort("text"))
    assert not any(node.compute.memory.disk.written for node in graph.nodes)
    assert not (tmp_path / "spill").exists()


def test_a_fallback_and_the_result_may_pass_the_limit(tmp_path):
    with pl.Config(memory_limit=LIMIT, spill_dir=tmp_path):
        result, graph, _ = run_checked(table(0).map_batches(lambda frame: frame))
    assert result.height == ROWS
    for kind in ("in-memory-map", "in-memory-sink"):
        memory = node_named(graph, kind).compute.memory
        assert memory.peak > LIMIT and memory.disk.written == 0
