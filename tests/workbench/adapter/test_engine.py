"""`MorselflowEngine`: Polars' ways to run a frame, what is left to Polars, and errors."""

import asyncio
import datetime as dt
import subprocess
import sys
from decimal import Decimal

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import morselflow
import planscope
import planscope_gallery
from planscope import MorselflowEngine
from planscope.adapter import query as adapter_query
from planscope.capture.written import read_frames
from tests.support.comparing import assert_same
from tests.support.gallery import TPCH, gallery_query

ENGINE = MorselflowEngine()
k = pl.col("k")


def numbers(count=10):
    return pl.LazyFrame({"k": range(count), "g": [f"g{each % 3}" for each in range(count)]})


def recorded(query, **options):
    with morselflow.Config(morsel_rows=3):
        return planscope.record(query, engine="morselflow", **options)


def delegating(recording):
    return [(node.delegated, node.style) for node in recording.nodes if node.delegated]


@pytest.mark.parametrize("name", TPCH)
def test_tpch_gives_polars_answers_with_nothing_left_to_polars(name):
    with planscope_gallery.dataset(0.01):
        query = gallery_query(name, pl)
    assert_same(query.collect(engine=MorselflowEngine(strict=True)), query.collect())


def test_several_frames_run_as_one_graph():
    shared = numbers().filter(k > 2)
    with planscope.watch() as seen:
        total, count = pl.collect_all([shared.select(k.sum()), shared.select(pl.len())], engine=ENGINE)
    assert (total.item(), count.item()) == (42, 7)
    [recording] = seen.recordings
    assert [node.kind for node in recording.nodes].count("filter") == 1
    assert pl.collect_all([], engine=ENGINE) == []


def test_the_affinity_sends_a_plain_collect_to_morselflow():
    with planscope.watch() as seen, pl.Config():
        pl.Config.set_engine_affinity(ENGINE)
        assert numbers().select(k.max()).collect().item() == 9
        assert numbers().describe().height == 9
        assert "FILTER" in numbers().filter(k > 1).explain()
    assert [each.engine.name for each in seen.recordings] == ["morselflow"] * 2
    assert seen.recordings[0].engine.adapted_from == f"Polars {pl.__version__}"


def test_batches_are_polars_frames_of_the_size_asked_for():
    batches = list(numbers().collect_batches(chunk_size=4, engine=ENGINE))
    assert [batch["k"].to_list() for batch in batches] == [[0, 1, 2, 3], [4, 5, 6, 7], [8, 9]]
    given = []
    numbers().sink_batches(lambda batch: given.append(batch) or True, chunk_size=4, engine=ENGINE)
    assert_frame_equal(pl.concat(given), batches[0])


def test_a_query_can_run_in_the_background():
    async def both():
        return await numbers().collect_async(engine=ENGINE), await pl.collect_all_async(
            [numbers()], engine=ENGINE
        )

    one, [other] = asyncio.run(both())
    later = numbers().collect(background=True, engine=ENGINE).fetch_blocking()
    assert one.height == other.height == later.height == numbers().execute(engine=ENGINE).n_rows_total == 10


def test_polars_flags_switch_off_morselflows_rules():
    with planscope.watch() as seen:
        numbers().collect(engine=ENGINE, optimizations=pl.QueryOptFlags(slice_pushdown=False))
    assert [step.rule for step in seen.recordings[0].optimizer.steps if not step.enabled] == [
        "slice_pushdown",
        "top_k",
    ]


def test_a_call_that_goes_row_by_row_streams_and_any_other_is_red():
    streamed = recorded(numbers().select(k.erf().sum()))
    assert delegating(streamed) == [(["erf"], "generic")]
    red = recorded(numbers().select((k + 1).peak_max()))
    assert delegating(red) == [(["peak_max"], "in-memory-fallback")]
    [node] = [node for node in red.nodes if node.delegated]
    assert [cause.type for cause in node.fallback_causes] == ["delegated"]
    assert "Polars evaluates peak_max" in node.reason
    assert f"for a query of Polars {pl.__version__}" in red.to_dot(metrics=True)


def test_a_group_by_goes_to_polars_with_only_its_columns():
    recording = recorded(numbers().with_columns(wide=pl.lit("x")).group_by("g").agg(k.entropy()))
    assert delegating(recording) == [(["group_by with entropy"], "in-memory-fallback")]
    assert list(recording.nodes[0].columns) == ["k", "g"]
    assert len(recording.nodes) == 3


def test_strict_lists_all_that_is_missing_with_its_lines(tmp_path):
    (tmp_path / "k.csv").write_text("k\n1\n")
    with planscope.watch():
        rows = pl.scan_csv(tmp_path / "k.csv")
        query = rows.select(k.erf(), peak=k.peak_max()).gather([0])
        first = sys._getframe().f_lineno - 2
    with pytest.raises(pl.exceptions.InvalidOperationError) as raised:
        query.collect(engine=MorselflowEngine(strict=True))
    assert str(raised.value).splitlines()[1:] == [
        f"  - {name}, at {__file__}, line {line}"
        for name, line in [
            ("scan_csv", first),
            ("erf", first + 1),
            ("peak_max", first + 1),
            ("gather", first + 1),
        ]
    ]


def test_an_option_that_is_not_understood_is_left_to_polars(monkeypatch):
    def with_new_option(frames):
        [last] = read_frames(frames)
        last.fields["expr"][0]["Function"]["function"]["CumSum"]["skip_weekends"] = True
        return [last]

    monkeypatch.setattr(adapter_query, "read_frames", with_new_option)
    assert delegating(recorded(numbers().select(k.cum_sum()))) == [(["cum_sum"], "in-memory-fallback")]


def test_a_python_function_is_called_once_for_each_value_and_is_named():
    seen = []

    def double(value):
        seen.append(value)
        return 2 * value

    recording = recorded(numbers().select(k.map_elements(double, pl.Int64).sum()))
    assert (recording.result.item(), sorted(seen)) == (90, list(range(10)))
    assert [each for node in recording.nodes for each in node.traits.python or ()] == ["map_elements(double)"]


def test_a_long_chain_of_branches_is_translated():
    branches = pl.when(k == 0).then(0)
    for number in range(1, 150):
        branches = branches.when(k == number).then(k * number)
    query = numbers().select(branches)
    assert_frame_equal(query.collect(engine=MorselflowEngine(strict=True)), query.collect())


def test_a_frame_draws_anew_for_each_use_as_in_polars():
    shuffled = numbers(200).select(k.shuffle()).filter(k >= 0)
    query = pl.concat([shuffled, shuffled.rename({"k": "j"})], how="horizontal").select(
        (k == pl.col("j")).all()
    )
    assert not query.collect().item()
    assert not query.collect(engine=ENGINE).item()


def test_two_draws_are_not_taken_for_one():
    drawn = numbers(200).select(a=k.shuffle(), b=k.shuffle()).collect(engine=ENGINE)
    assert sorted(drawn["a"]) == list(range(200))
    assert not drawn["a"].equals(drawn["b"], check_names=False)


CARRIED = [
    pl.Series([2**100, None, -1], dtype=pl.Int128),
    pl.Series([0.5, None, 3.0], dtype=pl.Float16),
    pl.Series([[1, 2], None, [3, None]], dtype=pl.Array(pl.Int8, 2)),
    pl.Series([["a"], None, ["b", None]], dtype=pl.List(pl.Categorical)),
    pl.Series(["a", None, "b"], dtype=pl.Categorical("own")),
    pl.Series([{"n": 2**100}, None, {"n": None}], dtype=pl.Struct({"n": pl.Int128})),
    pl.Series([1, None, 2]).ext.to(pl.Extension("tagged", pl.Int64)),
]


@pytest.mark.parametrize("values", CARRIED, ids=lambda values: str(values.dtype))
def test_a_type_that_arrow_cannot_compute_on_passes_through_whole(values):
    rows = pl.LazyFrame({"k": [2, 0, 1], "v": values})
    query = numbers(4).join(rows, on="k", how="left").filter(k != 1).sort("k")
    with morselflow.Config(memory_limit=1, morsel_rows=2):
        assert_frame_equal(query.collect(engine=MorselflowEngine(strict=True)), query.collect())


def test_python_objects_leave_the_whole_query_to_polars():
    thing = object()
    query = pl.LazyFrame({"k": [1, 2], "o": [thing, thing]}).filter(k > 1)
    recording = recorded(query)
    assert recording.result["o"][0] is thing
    assert delegating(recording) == [(["the whole query"], "in-memory-fallback")]
    assert [batch.height for batch in query.collect_batches(engine=ENGINE)] == [1]
    with pytest.raises(pl.exceptions.InvalidOperationError, match="Object"):
        query.collect(engine=MorselflowEngine(strict=True))


FAR = pl.LazyFrame(
    {
        "day": [dt.date(9999, 12, 31), dt.date(1969, 12, 30), dt.date(2150, 7, 1)],
        "fine": pl.Series([dt.datetime(2262, 4, 1)] * 3, dtype=pl.Datetime("ns")),
        "big": [2**63 - 1] * 3,
        "u": pl.Series([2**64 - 1, 1, 2], dtype=pl.UInt64),
        "x": [1e30, 1.0, 1.0],
        "inf": [float("inf")] * 3,
        "d": pl.Series([Decimal(1)] * 3, dtype=pl.Decimal(10, 2)),
    }
)
day = pl.col("day")


@pytest.mark.parametrize(
    "expression",
    [
        day < pl.col("fine"),
        day.cast(pl.Datetime("ns"), strict=False),
        pl.col("fine").dt.offset_by("1y"),
        day.cast(pl.Datetime("us", "UTC")).dt.convert_time_zone("Europe/Oslo").dt.hour(),
        day.dt.truncate("5h"),
        pl.mean_horizontal("big", pl.col("big").alias("twin")),
        pl.col("u") + pl.col("big"),
        pl.col("u") + -1,
        pl.col("x").rolling_mean(2),
        pl.col("inf").rolling_median(2),
        pl.col("x").sample(2, seed=3),
        pl.col("d") + None,
        day.cast(pl.String).cast(pl.Enum(["9999-12-31"]), strict=False).fill_null("9999-12-31"),
    ],
    ids=str,
)
def test_where_the_engines_differ_the_answer_is_polars(expression):
    query = FAR.select(expression)
    assert_frame_equal(query.collect(engine=ENGINE), query.collect(), check_exact=True)


def test_a_faulty_query_raises_polars_error_with_the_line():
    with planscope.watch():
        query = numbers().select(pl.col("prise")).head(1)
        line = sys._getframe().f_lineno - 1
    with pytest.raises(pl.exceptions.ColumnNotFoundError, match="prise") as raised:
        query.collect(engine=ENGINE)
    assert f"line {line}" in raised.value.__notes__[0]


def test_an_error_on_the_data_has_polars_class_and_a_recording():
    query = numbers().select(pl.col("g").cast(pl.Int8))
    with pytest.raises(pl.exceptions.InvalidOperationError, match="g0"):
        query.collect(engine=ENGINE)
    with pytest.raises(pl.exceptions.InvalidOperationError) as raised:
        recorded(query)
    assert raised.value.recording.outcome.node == "n2"


@pytest.mark.filterwarnings("ignore::polars.exceptions.PolarsInefficientMapWarning")
def test_the_error_of_a_users_function_is_its_own():
    with pytest.raises(ZeroDivisionError):
        numbers().select(k.map_elements(lambda value: 1 // value, pl.Int64)).collect(engine=ENGINE)


def test_another_version_of_polars_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(pl, "__version__", "2.3.0")
    for attempt in (MorselflowEngine, lambda: recorded(numbers()), lambda: planscope.debug(numbers())):
        with pytest.raises(ImportError, match=r"frames of Polars 2\.2, and this is Polars 2\.3\.0"):
            attempt()


def test_without_polars_only_making_the_engine_fails():
    code = "import sys; sys.modules['polars'] = None; import planscope; planscope.MorselflowEngine()"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "Polars is not installed" in ran.stderr.splitlines()[-1]


def test_record_refuses_an_engine_that_it_does_not_know():
    with pytest.raises(ValueError, match="'streaming'"):
        planscope.record(numbers(), engine="streaming")
