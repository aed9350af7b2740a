"""What SQL is planned as, and where its tables come from."""

import linecache
import subprocess
import sys
from functools import cache
from itertools import permutations

import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import morselflow as pl
import planscope_gallery
from morselflow.style import Style
from tests.support.rules import kinds, planned, run_checked
from tests.support.sql import TABLES, assert_same_table, connection


@cache
def tpch():
    with planscope_gallery.dataset(0.01):
        tables = planscope_gallery.tpch_tables()
    return tables, connection(tables)


@pytest.mark.parametrize("name", planscope_gallery.sql_names())
def test_tpch_gives_duckdbs_answers_with_no_fallback(name):
    (tables, duckdb), text = tpch(), planscope_gallery.source(name)
    result, graph, _ = run_checked(pl.sql(text, tables))
    assert_same_table(result.to_arrow(), duckdb.sql(text).to_arrow_table(), ordered=True)
    assert Style.FALLBACK not in {node.compute.style for node in graph.nodes}
    # A cross join only sets the one row of a subquery's aggregate beside the others.
    assert "cross-join" not in {node.compute.name for node in graph.nodes} or name[-2:] in (
        "11",
        "15",
        "16",
        "22",
    )


@pytest.mark.parametrize("order", list(permutations(["t", "u", "v"])), ids=", ".join)
@pytest.mark.parametrize("link", ["u.n = v.n", "u.n < v.n + 1", "u.n is not distinct from v.n"])
def test_no_cross_product_is_left_where_a_condition_connects_the_tables(order, link):
    found = kinds(pl.sql(f"select id from {', '.join(order)} where t.k = u.k and {link}", TABLES))
    assert "cross-join" not in found
    assert sum(kind.endswith("-join") for kind in found) == 2


def test_the_join_that_drops_most_rows_comes_first_and_one_that_multiplies_them_last():
    tables = {
        "sale": pa.table({"shop": [n % 5 for n in range(1000)], "item": [n % 200 for n in range(1000)]}),
        "clerk": pa.table({"works_at": [n % 5 for n in range(100)]}),
        "item": pa.table({"item_id": range(200), "code": range(200)}),
    }
    query = "select count(*) from sale, clerk, item where shop = works_at and item = item_id and code = 7"
    joins = [node for node in planned(pl.sql(query, tables)).graph.nodes if node.compute.name == "equi-join"]
    assert ["item_id" in node.description.subject for node in joins] == [True, False]


@pytest.mark.parametrize(("last", "days_first"), [(1009, True), (1900, False)])
def test_a_range_is_weighed_against_the_span_of_its_column(last, days_first):
    tables = {
        "sale": pa.table({"sold": range(2000), "item": [n % 10 for n in range(2000)]}),
        "day": pa.table({"day": range(2000), "week": range(2000)}),
        "item": pa.table({"item_id": range(10)}),
    }
    where = f"sold = day and item = item_id and item_id < 2 and week between 1000 and {last}"
    nodes = planned(pl.sql(f"select count(*) from sale, day, item where {where}", tables)).graph.nodes
    first = next(node for node in nodes if node.compute.name == "equi-join")
    assert ("day" in first.description.subject) == days_first


def test_a_with_query_that_is_used_twice_runs_once():
    found = kinds(
        pl.sql("with w as (select k, sum(i) s from t group by k) from w a join w b using (s)", TABLES)
    )
    assert (found.count("group-by"), found.count("multiplexer")) == (1, 1)


def test_nodes_point_to_their_span_of_the_text():
    query = """select label, count(*) as uses
        from u join v on u.n = v.n
        where exists (select 1 from t where i = u.n)
        group by label
        order by uses"""

    def text_of(source):
        assert source.line == source.end_line
        return linecache.getline(source.file, source.line)[source.column - 1 : source.end_column - 1]

    sources = {
        node.compute.name: node.description.source for node in planned(pl.sql(query, TABLES)).graph.nodes
    }
    assert {kind: text_of(sources[kind]) for kind in ("equi-join", "semi-join", "group-by", "sort")} == {
        "equi-join": "u.n = v.n",
        "semi-join": "exists (select 1 from t where i = u.n)",
        "group-by": "group by label",
        "sort": "order by uses",
    }


def test_a_table_is_a_path_a_frame_or_arrow_data(tmp_path):
    one = pa.table({"n": [1]})
    pq.write_table(one, tmp_path / "one.parquet")
    tables = {
        "path": tmp_path / "one.parquet",
        "lazy": pl.LazyFrame(one).with_columns(pl.col("n") + 1),
        "eager": pl.DataFrame({"n": [3]}),
        "arrow": polars.DataFrame({"n": [4]}),
        "unused": "nowhere.csv",
    }
    frame = pl.sql("from PATH union all from lazy union all from eager union all from arrow", tables)
    assert frame.filter(pl.col("n") != 3).collect().rows() == [(1,), (2,), (4,)]
    with pytest.raises(TypeError, match='the table "t" must be a path'):
        pl.sql("from t", {"t": 7}).collect()


def test_files_are_named_in_from(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pq.write_table(pa.table({"id": [1, 2]}), "ids.parquet")
    (tmp_path / "days.txt").write_text("1|03/04/2020\n2|-\n")
    days = "read_csv('days.txt', delim = '|', header = false, nullstr = '-', day_first = true) as d(id, day)"
    query = f"select ids.id, month(day) from 'ids.parquet' join {days} using (id) order by 1"
    assert pl.sql(query).collect().rows() == [(1, 4), (2, None)]


def test_sqlglot_is_loaded_only_when_it_is_used():
    script = (
        "import sys, morselflow as pl; assert 'sqlglot' not in sys.modules; "
        "pl.sql('select 1'); assert 'sqlglot' in sys.modules; pl.sql('select 2')"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_sample_is_even_and_a_seed_repeats_it():
    def drawn(clause):
        return pl.sql(f"from range(10000) using sample {clause}").collect().to_series()

    for clause in ("20% (bernoulli, 1)", "reservoir(2000 rows) repeatable (1)"):
        sample = drawn(clause)
        assert (len(sample), sample.mean()) == pytest.approx((2000, 5000), rel=0.06)
        assert sample.to_list() == drawn(clause).to_list() != drawn(clause.replace("1", "2")).to_list()


@pytest.mark.parametrize(
    ("aggregate", "passes"), [("sum(n), avg(n), count(*), max(n)", 1), ("sum(distinct n)", 3)]
)
def test_a_rollup_reads_its_rows_once_if_its_aggregates_add_up(aggregate, passes):
    rows = pl.LazyFrame({"a": [1, 2] * 500, "b": [1, 2, 3, 4] * 250, "n": range(1000)})
    query = planned(pl.sql(f"select a, b, {aggregate} from t group by rollup (a, b)", {"t": rows}))
    query.run()
    aggregating = [node for node in query.graph.nodes if node.compute.name in ("group-by", "reduce")]
    assert (
        sorted(node.inputs[0].received.rows for node in aggregating) == [4] * (3 - passes) + [1000] * passes
    )
