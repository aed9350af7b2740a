"""`why` and `why_not` on small queries whose answers can be read off."""

import datetime

import polars
import pytest

import morselflow
import planscope
from planscope.data.frames import table_of
from planscope.data.tracing.picking import same_values

ENGINES = pytest.mark.parametrize("pl", [morselflow, polars])
ORDERS = {"id": [1, 2, 3, 4, 5, 6], "cust": [1, 2, 2, None, 9, 1], "qty": [1, 2, 3, 4, 5, -1]}
CUSTOMERS = {"cust": [1, 2, 2], "site": ["north", "south", "south"]}
REPORT = """\
orders = pl.LazyFrame(ORDERS)
customers = pl.LazyFrame(CUSTOMERS)
query = (
    orders.filter(pl.col("qty") > 0, pl.col("id") < 100)
    .join(customers, on="cust")
    .group_by("site").agg(pl.col("qty").sum())
    .filter(pl.col("qty") > 1)
)
"""


def report(pl):
    scope = {"pl": pl, "ORDERS": ORDERS, "CUSTOMERS": CUSTOMERS}
    with planscope.watch():
        exec(compile(REPORT, "report.py", "exec"), scope)
    return scope["query"], scope["orders"]


def numbers(trace):
    return [source.row_numbers for source in trace.sources]


@ENGINES
def test_a_wrong_total_leads_to_the_duplicate_key(pl):
    trace = planscope.why(report(pl)[0], pl.col("site") == "south")

    assert isinstance(trace.rows, pl.DataFrame)
    assert trace.rows.rows() == [("south", 10)]
    assert [source.rows.rows() for source in trace.sources] == [[(2, 2, 2), (3, 2, 3)], [(2, "south")] * 2]
    counts = [(step.source.line, step.count) for step in trace.steps]
    assert counts == [(1, 2), (4, 2), (2, 2), (5, 4), (6, 1), (7, 1)]
    assert "join at report.py:5: 4 rows\n    2 of 2 rows from the left met several rows" in repr(trace)
    assert [len(each) for each in numbers(trace.steps[3].repeated())] == [1, 2]


@ENGINES
def test_only_a_join_that_repeats_what_is_added_up_inflates(pl):
    pairs = pl.LazyFrame({"cust": [1], "limit": [9]}).join(pl.LazyFrame(ORDERS), on="cust")

    joins = [planscope.why(pairs.select(pl.sum(name))).steps[-2] for name in ("qty", "limit")]

    assert [(join.has_repeats, join.inflates) for join in joins] == [(True, False), (True, True)]


@ENGINES
@pytest.mark.parametrize(
    ("id", "line", "reason"),
    [
        (6, 4, 'col("qty") > 0 is false, where qty = -1.'),
        (4, 5, "The key cust is null, and a null key matches no row."),
        (5, 5, "The key cust = 9 found no match on the right."),
        (1, 7, 'col("qty") > 1 is false, where qty = 1.'),
        (77, 1, "No row here meets the condition."),
    ],
)
def test_why_not_gives_the_line_and_the_reason(pl, id, line, reason):
    lost = planscope.why_not(*report(pl), pl.col("id") == id)

    assert (lost.source.line, lost.reason) == (line, reason)
    assert lost.rows["id"].to_list() == [id] * (id != 77)


@ENGINES
def test_rows_that_arrive_are_no_loss_and_later_losses_are_listed(pl):
    query, orders = report(pl)

    assert planscope.why_not(query, orders, pl.col("cust") == 2) is None
    lost = planscope.why_not(query, orders)
    assert [(each.source.line, each.count) for each in (lost, *lost.others)] == [(4, 1), (5, 2), (7, 1)]


def test_a_polars_frame_that_was_built_unwatched_is_traced_without_lines():
    orders = polars.DataFrame(ORDERS)
    query = orders.lazy().filter(polars.col("qty") > 0).group_by("cust").len()

    assert numbers(planscope.why(query, polars.col("cust") == 1)) == [[0]]
    lost = planscope.why_not(query, orders, polars.col("id") == 6)
    assert (lost.method, lost.source) == ("filter", None)


@ENGINES
@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("unique('cust', keep='first')", "Another row with cust = 2 was kept."),
        ("with_columns(n=pl.lit(None, pl.Int64)).drop_nulls()", 'col("n").is_not_null() is false'),
        ("sort('id').head(2)", "The step keeps only the first 2 rows."),
        ("join(customers, on='cust', how='anti')", "The key cust = 2 has a match on the right"),
        ("join_where(customers, pl.col('id') < pl.col('cust_right'))", 'col("id") < col("cust_right") true'),
        ("filter(pl.col('id') == pl.col('id').min().over('cust'))", "is false, where (cust, id) = (2, 3)."),
        ("filter(pl.col('id') != pl.lit(None, pl.Int64))", "is null, where id = 3."),
        (
            "join(orders.group_by('cust').agg(top=pl.min('qty')), on='cust').filter(qty=pl.col('top'))",
            "is false, where (qty, top) = (3, 2).",
        ),
    ],
)
def test_each_kind_of_step_has_its_reason(pl, steps, reason):
    orders = pl.LazyFrame(ORDERS)
    query = eval(f"orders.{steps}", {"pl": pl, "orders": orders, "customers": pl.LazyFrame(CUSTOMERS)})

    assert reason in planscope.why_not(query, orders, pl.col("id") == 3).reason


@ENGINES
def test_a_function_on_whole_frames_stops_a_trace_and_says_so(pl):
    orders = pl.LazyFrame(ORDERS)
    query = orders.map_batches(lambda rows: rows).join(pl.LazyFrame(CUSTOMERS), on="cust")

    trace = planscope.why(query, pl.col("id") == 1)

    assert [step.rows.rows() for step in trace.stops] == [[(1, 1, 1)]]
    assert numbers(trace) == [[0]]
    assert "The trace stops here: map_batches" in repr(trace)
    lost = planscope.why_not(query, orders, pl.col("id") == 1)
    assert (lost.is_certain, lost.reason[:20]) == (False, "The trace stops here")


@ENGINES
def test_a_window_brings_in_its_rows_only_for_the_columns_that_need_it(pl):
    query = (
        pl.LazyFrame(ORDERS)
        .with_row_index()
        .with_columns(near=pl.col("qty").sum().over("cust"), share=pl.col("qty") / pl.col("qty").sum())
    )

    traces = [planscope.why(query, pl.col("id") == 2, columns=name) for name in ("index", "near", None)]

    assert [numbers(trace) for trace in traces] == [[[1]], [[1, 2]], [[0, 1, 2, 3, 4, 5]]]
    assert {trace.rows.item(0, "near") for trace in traces} == {5}


@ENGINES
def test_windows_of_time_and_unpivots_are_traced(pl):
    rows = pl.LazyFrame({"t": [0, 1, 2, 3, 5], "a": [1] * 5, "b": [2] * 5})
    query = rows.group_by_dynamic("t", every="2i", period="3i").agg(pl.sum("a", "b")).unpivot(index="t")

    assert numbers(planscope.why(query, (pl.col("t") == 2) & (pl.col("variable") == "b"))) == [[2, 3]]
    assert planscope.why_not(query.filter(pl.col("t") == 0), rows, pl.col("t") == 2) is None


@ENGINES
def test_selectors_and_conditions_do_not_see_the_tags(pl):
    rows = pl.LazyFrame({"tag_0": [0, 0, 7], "n": [0, 0, 0]})
    query = rows.with_columns(total=pl.sum_horizontal(pl.all()))

    assert numbers(planscope.why(query, pl.all_horizontal(pl.all() == 0))) == [[0, 1]]


@ENGINES
def test_a_name_that_looks_like_a_pattern_is_a_name(pl):
    query = pl.LazyFrame({"^a.$": [1, 2, 1], "ab": [0, 0, 0]}).unique(maintain_order=True).head(1)

    assert numbers(planscope.why(query)) == [[0, 2]]


@ENGINES
def test_no_sink_runs_and_a_file_can_be_named(pl, tmp_path):
    polars.DataFrame(ORDERS).write_parquet(tmp_path / "orders.parquet", row_group_size=2)
    kept = pl.scan_parquet(tmp_path / "orders.parquet").filter(pl.col("qty") > 2)
    query = kept.sink_csv(tmp_path / "out.csv", lazy=True)

    [source] = planscope.why(query, pl.col("id") >= 4).sources

    assert (source.name, source.rows["id"].to_list()) == ("orders.parquet", [4, 5])
    assert planscope.why_not(query, "orders", pl.col("id") == 1).method == "filter"
    assert not (tmp_path / "out.csv").exists()


def test_sql_is_traced_by_clause_and_a_table_named_twice_is_one_source():
    orders, customers = morselflow.LazyFrame(ORDERS), morselflow.DataFrame(CUSTOMERS)
    text = """select id, site
        from o
        join c on o.cust = c.cust
        where qty > (select avg(qty) from o as others where others.cust = o.cust)"""
    query = morselflow.sql(text, {"o": orders, "c": customers})

    trace = planscope.why(query, morselflow.col("id") == 3)

    assert numbers(trace) == [[1, 2], [1, 2]]
    again = morselflow.sql(text, dict(zip("oc", (source.rows for source in trace.sources), strict=True)))
    assert again.collect().rows() == [(3, "south")] * 2
    lost = [planscope.why_not(query, orders, morselflow.col("id") == id) for id in (5, 2)]
    assert [(each.method, each.source.line) for each in lost] == [("JOIN", 3), ("WHERE", 4)]
    assert planscope.why_not(query, customers) is None


@ENGINES
def test_a_row_of_any_types_is_found_by_its_values(pl):
    at = datetime.datetime(2024, 1, 1)
    rows = polars.DataFrame({"at": [at, at, None], "x": [0.1, float("nan"), 0.1], "items": [[1], [2], [3]]})
    rows = rows.with_columns(
        kind=polars.lit("a", polars.Categorical), price=polars.lit(1).cast(polars.Decimal(9, 2))
    )
    query = pl.from_arrow(rows.to_arrow()).lazy()

    for row in range(3):
        assert numbers(planscope.why(query, same_values(pl, table_of(rows).slice(row, 1)))) == [[row]]


def test_wrong_arguments_are_named():
    query, orders = report(morselflow)

    with pytest.raises(TypeError, match="before `collect"):
        planscope.why(query.collect())
    with pytest.raises(TypeError, match=r"must be a morselflow\.Expr"):
        planscope.why(query, polars.col("qty") > 1)
    with pytest.raises(morselflow.exceptions.ColumnNotFoundError, match='Did you mean "site"'):
        planscope.why(query, morselflow.col("sites") == "north")
    with pytest.raises(ValueError, match="was not built from this frame"):
        planscope.why_not(query, orders.head(1))
