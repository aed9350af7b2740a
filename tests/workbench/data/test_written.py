"""The query as it was written: the same form from morselflow, SQL and Polars."""

import polars
import pytest

import morselflow
import planscope
from planscope.data.written.operations import Filter, Join, Project
from planscope.data.written.reading import as_written
from planscope.data.written.terms import walk

ENGINES = pytest.mark.parametrize("pl", [morselflow, polars], ids=["morselflow", "polars"])


def tables(pl):
    a = pl.LazyFrame(
        {"k": [1, 2, None, 2], "s": ["1", "x", "3", "x"], "n": [5, 6, 7, 6], "l": [[1, 2], [], [3], []]}
    )
    return a, pl.LazyFrame({"k": [1, 1, 3], "v": [1, 2, 9]})


QUERIES = [
    "a.filter(pl.col('k') != 1, pl.col('n') > 0).with_columns(pl.col(pl.Int64) * 2).drop('l')",
    "a.drop('l').unique().sort(pl.all()).head(2).rename({'s': 't'}).with_row_index()",
    "a.join(b, on='k', how='right').select('v', t=pl.sum_horizontal(pl.col(pl.Int64)))",
    "a.join(b, on='k', how='full', coalesce=True).drop_nulls().tail(1)",
    "a.join_where(b, pl.col('n') < pl.col('v')).explode('l')",
    "a.drop_nulls('k').sort('k').join_asof(b, on='k').select(pl.col('v').shift())",
    "pl.concat([a.select('k', 'n'), b], how='diagonal').unpivot(index='k')",
    "a.select(x=pl.struct('k', 'n')).unnest('x').join(b, on='k', how='anti')",
]


def rows_of(frame):
    return sorted(frame.collect().rows(), key=repr)


@ENGINES
@pytest.mark.parametrize("text", QUERIES)
def test_an_operation_carries_extra_columns_and_does_not_see_them(pl, text):
    a, b = tables(pl)
    query = eval(text, {"pl": pl, "a": a, "b": b})
    written = as_written(query)
    assert rows_of(written.outputs[0].frame) == rows_of(query)
    for operation in (each for each in written.operations if each.inputs):
        numbered = [
            each.frame.with_row_index(f"id{side}").with_columns(pl.col(f"id{side}").cast(pl.Int64))
            for side, each in enumerate(operation.inputs)
        ]
        applied = operation.apply(numbered)
        assert "id0" in applied.collect_schema().names()
        assert rows_of(applied.select(list(operation.schema))) == rows_of(operation.frame)
        if isinstance(operation, Project):
            terms = [term.expr.alias(name) for name, term in operation.columns.items()]
            assert rows_of(operation.inputs[0].frame.select(terms)) == rows_of(operation.frame)


@ENGINES
def test_terms_have_the_names_of_the_api(pl):
    a, _ = tables(pl)
    lenient = pl.col("s").cast(pl.Int64, strict=False)
    query = a.filter((lenient != 1) & ~pl.col("k").is_in([1]), pl.col("n").sum().over("k") > 0)
    first, second, third = as_written(query).outputs[0].conditions
    assert [(part.function, part.is_lenient) for part in walk([first])][:2] == [("!=", False), ("cast", True)]
    assert [second.function, second.args[0].function] == ["~", "is_in"]
    assert [each.function for each in third.args[0].args] == ["sum", "col"]
    assert (second.is_elementwise, third.is_elementwise, third.columns) == (True, False, {"n", "k"})


@ENGINES
def test_steps_have_the_ids_of_the_recording(pl, tmp_path):
    with planscope.watch():
        a, b = tables(pl)
        totals = b.group_by("k").agg(pl.col("v").sum())
        query = a.drop("l").join(totals, on="k").sink_csv(tmp_path / "out.csv", lazy=True)
    written = as_written(query)
    assert written.outputs[0].frame.collect().height == 1
    assert not (tmp_path / "out.csv").exists()
    steps = {step.id: step for step in planscope.record(query).steps}
    [join] = (each for each in written.operations if isinstance(each, Join))
    assert (steps[join.step].method, steps[join.step].source) == ("join", written.sources[join.step])
    assert written.operation_of(totals) is join.inputs[1]
    assert written.operation_of(b.head(1)) is None


def test_sql_keeps_the_written_order_of_its_joins_and_filters_after_them():
    a, b = tables(morselflow)
    text = "select * from b join a on a.k = b.k right join b c on c.v = a.n where b.v > 1"
    written = as_written(morselflow.sql(text, {"a": a, "b": b}))
    first, second, where = (each for each in written.operations if isinstance(each, Join | Filter))
    assert (first.how, list(first.inputs[0].schema), second.how) == ("inner", ["k", "v"], "right")
    assert (written.methods[where.step], where.inputs) == ("WHERE", [second])


def test_a_frame_that_sql_uses_as_a_table_keeps_its_last_step():
    a, b = tables(morselflow)
    written = as_written(morselflow.sql("select v from t", {"t": a.join(b, on="k")}))
    assert [written.methods[each.step] for each in written.operations if isinstance(each, Join)] == ["join"]
