"""The operators that are read from Polars' plans, and what is kept out of them."""

import datetime
import random

import polars as pl
import pytest

import planscope
from planscope.capture.opening import parse
from planscope.recording.expressions import Call, Choice, Column, Literal, Values, walk
from planscope.recording.operators import (
    Aggregate,
    FallbackCause,
    Filter,
    Function,
    Join,
    JoinKey,
    Other,
    Project,
    Scan,
    Sink,
    Slice,
    Sort,
    SortKey,
    TimeWindows,
    expressions_of,
)
from planscope.recording.redaction import redacted

pytestmark = pytest.mark.filterwarnings("ignore:Sortedness of columns", "ignore::DeprecationWarning")

DAYS = [datetime.date(2024, 1, day) for day in (1, 2, 3)]
SALES = pl.LazyFrame({"city": ["a", "b", "a"], "units": [4, 5, 6], "day": DAYS})
CITIES = pl.LazyFrame({"name": ["a"], "since": DAYS[:1]})
CITY, UNITS, DAY = (Column(name=name) for name in SALES.collect_schema())
SUM = Call(function="sum", args=[UNITS])
MEDIAN = Call(function="median", args=[UNITS])
RANK = Call(function="rank", args=[UNITS], options={"method": Choice(value="min")})
ON_CITY = JoinKey(left=CITY, right=Column(name="name"))
ON_DAY = JoinKey(left=DAY, right=Column(name="since"), comparison="nearest")
BY_UNITS = SortKey(expression=UNITS, descending=True, nulls_last=True)


def node_of(query, kind):
    [node] = (node for node in planscope.record(query).nodes if node.family == kind)
    return node


def drawn(query):
    """The plan as it is read from its DOT file alone."""
    return parse(
        query.show_graph(engine="streaming", plan_stage="physical", raw_output=True).encode(), "a.dot"
    )


def parts_of(recording, kind):
    expressions = (each for node in recording.nodes for each in expressions_of(node.op))
    return [part for part in walk(expressions) if isinstance(part, kind)]


@pytest.mark.parametrize(
    ("query", "kind", "op"),
    [
        (SALES, "in-memory-source", Scan(format="memory")),
        (SALES, "in-memory-sink", Sink(format="memory")),
        (
            SALES.group_by("city").agg(total=pl.col("units").sum()),
            "group-by",
            Aggregate(keys={"city": CITY}, aggregates={"total": SUM}),
        ),
        (SALES.select(total=pl.col("units").sum()), "reduce", Aggregate(aggregates={"total": SUM})),
        (
            SALES.join(CITIES, left_on="city", right_on="name", how="left"),
            "equi-join",
            Join(how="left", keys=[ON_CITY], maintain_order=False),
        ),
        (
            SALES.sort("units", "city", descending=[True, False], nulls_last=True),
            "sort",
            Sort(keys=[BY_UNITS, SortKey(expression=CITY, descending=False, nulls_last=True)]),
        ),
        (SALES.top_k(2, by="units"), "top-k", Sort(keys=[BY_UNITS], slice=Slice(offset=0, length=2))),
        (
            SALES.top_k(2, by="units"),
            "filter",
            Filter(conditions=[Call(function="dynamic_predicate", args=[UNITS])], is_internal=True),
        ),
    ],
)
def test_a_streaming_node(query, kind, op):
    node = node_of(query, kind)
    assert (node.op, node.fallback_causes) == (op, [])


@pytest.mark.parametrize(
    ("query", "op", "cause"),
    [
        (
            SALES.select(place=pl.col("units").rank("min")),
            Project(columns={"place": RANK}, is_elementwise=False),
            FallbackCause(type="whole-column", expression=RANK),
        ),
        (
            SALES.group_by("city").agg(pl.col("units").median()),
            Aggregate(keys={"city": CITY}, aggregates={"units": MEDIAN}, maintain_order=False),
            FallbackCause(type="whole-group", expression=MEDIAN),
        ),
        (
            SALES.rolling("day", period="2d", group_by="city").agg(pl.col("units").sum()),
            Aggregate(
                keys={"city": CITY},
                aggregates={"units": SUM},
                maintain_order=True,
                time_windows=TimeWindows(index="day", period="2d"),
            ),
            FallbackCause(type="sorted-within-groups"),
        ),
        (
            SALES.join(CITIES, left_on="city", right_on="name", validate="m:1"),
            Join(how="inner", keys=[ON_CITY], maintain_order=False, validation="m:1"),
            FallbackCause(type="join-validation"),
        ),
        (
            SALES.join_asof(CITIES, left_on="day", right_on="since", by_left="city", by_right="name"),
            Join(how="asof", keys=[ON_CITY, ON_DAY]),
            FallbackCause(type="sorted-within-groups"),
        ),
        (
            SALES.unique("city", keep="last", maintain_order=True),
            Other(operation="unique", columns=["city"], keep="last", maintain_order=True),
            FallbackCause(type="keep-last"),
        ),
        (SALES.map_batches(lambda rows: rows), Function(), FallbackCause(type="python-function")),
    ],
)
def test_a_fallback(query, op, cause):
    [node] = (node for node in planscope.record(query).nodes if node.style == "in-memory-fallback")
    assert (node.op, node.fallback_causes) == (op, [cause])


def test_a_scan_has_what_was_pushed_into_it(tmp_path):
    SALES.sink_parquet(tmp_path / "sales.parquet")
    node = node_of(pl.scan_parquet(tmp_path / "sales.parquet").filter(pl.col("units") > 4), "multi-scan")
    more_than_4 = Call(function=">", form="operator", args=[UNITS, Literal(value=4)])
    assert node.op == Scan(format="parquet", table="sales", filters=[more_than_4])
    assert node.detail == ["sales.parquet", 'filter: (col("units") > 4)', "project: 3 of 3 columns"]


def test_a_recording_says_what_it_has():
    recording = planscope.record(SALES.group_by("city").len())
    assert set(recording.engine.reports) == {"rows", "pipe-rows", "busy-time", "phases", "process-memory"}
    [spiller] = (node for node in recording.nodes if node.traits.can_spill)
    assert (spiller.kind, spiller.quantities.groups, spiller.facts["groups"]) == ("group-by", 2, "2")
    assert drawn(SALES).engine.reports == []


def test_a_choice_of_blocker_is_given_only_where_one_was_passed_over():
    phases = planscope.record([SALES.sort("units"), SALES.group_by("day").len()]).phases
    choices = [(phase.choice, phase.blockers != phase.runnable) for phase in phases]
    assert choices[:2] == [("created-last", True), ("consumer-ready", True)]
    assert set(choices[2:]) == {(None, False)}


SERIES = """
import polars as pl
people = pl.DataFrame({"email": [f"MARK{number}@x.org" for number in range(9)]})
pl.DataFrame({"email": ["z"]}).write_parquet("visits.parquet")
for emails in (people["email"].head(2), people["email"], people["email"].implode()):
    is_known = pl.col("email").is_in(emails)
    pl.scan_parquet("visits.parquet").filter(is_known).collect()
    pl.LazyFrame({"email": ["z"]}).with_columns(known=is_known).collect()
"""


def test_of_a_series_only_the_count_is_recorded(record, python):
    recordings = record(SERIES, "--python", python, "--streaming").recordings
    counts = [{part.count for part in parts_of(recording, Values)} for recording in recordings]
    assert counts == [set()] + [{2}] * 2 + [{9}] * 4  # The first is of `write_parquet`.
    assert not any("MARK" in recording.model_dump_json() for recording in recordings)


def test_a_short_list_is_shown_only_if_the_code_spells_it_out():
    from_data = pl.Series(["8KRAM", "9KRAM"]).str.reverse().to_list()
    recording = planscope.record(SALES.filter(pl.col("city").is_in(from_data)))
    assert parts_of(recording, Values) == [Values(count=2)]
    assert not any(value in recording.model_dump_json() for value in from_data)
    recording = planscope.record(SALES.filter(pl.col("units").is_in([-7, 8])))
    assert [part.value for part in parts_of(recording, Literal)] == [-7, 8]


def test_a_dot_file_s_series_is_left_out_too():
    recording = drawn(SALES.filter(pl.col("city").is_in(pl.Series(["MARK1", "MARK2"]))))
    assert parts_of(recording, Values) == [Values(count=2)] and "MARK" not in recording.model_dump_json()


@pytest.mark.parametrize(
    "text", ["Dear Bob,\nx = MARK\nbye", '(?x)\n "(MARK|b)"\n \\d+', 'key:\n"MARK"\naggs:']
)
def test_a_string_of_several_lines_is_one_literal(text):
    query = SALES.with_columns(same=pl.col("city") == text).select(pl.col("city").ne(text).mean(), "same")
    for recording in (planscope.record(query), drawn(query)):
        assert parts_of(recording, Literal) == [Literal(value=text, is_text=True)] * 2


def test_no_string_survives_redaction():
    chance = random.Random(0)
    pieces = ['"', '")', '"])', "\n", ", ", "MARK", 'col("MARK")', ".MARK(", '.alias("MARK', "MARK = ", " & "]
    pieces += ["project 1 / 2: MARK", "\nhow: MARK", '] BY [col("MARK")', "(", "\\", "\nkey: MARK"]
    for _ in range(25):
        text = "".join(chance.choices(pieces, k=chance.randint(2, 5)))
        is_text = pl.col("city") == text
        queries = [
            SALES.filter(is_text).select(is_text, pl.col("units")),
            SALES.group_by(is_text).agg(pl.col("units").filter(is_text).median()),
            SALES.select(is_text.cast(pl.Int8).median()),
        ]
        for recording in (planscope.record(queries), *map(drawn, queries)):
            assert "MARK" not in redacted(recording).model_dump_json(), text


def test_a_string_that_ends_like_an_alias_names_no_column():
    is_text = pl.col("city") == 'x").alias("MARK'
    for query in (SALES.select(is_text), SALES.group_by(is_text).agg(pl.col("units").median())):
        assert "MARK" not in redacted(planscope.record(query)).model_dump_json()


@pytest.mark.parametrize("aggregate", ["first", "median"])
def test_a_pivot_s_columns_are_named_after_values(aggregate):
    pivot = SALES.pivot("city", ["MARK a", "b"], index="day", values="units", aggregate_function=aggregate)
    recording = planscope.record(pivot.select("day", "b", pl.col("MARK a").name.suffix("_2024")))
    assert set(recording.generated_names) == {"MARK a", "MARK a_2024", "b"}
    assert "MARK" not in redacted(recording).model_dump_json()
