"""A marker in any place where a literal can stand is in no export of the redacted recording."""

import datetime

import polars
import pytest
from hypothesis import given, settings, strategies as st

import morselflow
import planscope
from planscope.analysis.findings import findings_of
from planscope.recording.redaction import redacted
from planscope.recording.redaction.names import without_parameters
from planscope.recording.writing import to_json
from tests.workbench.recording.exports import MARKERS, markers_in, markers_in_exports
from tests.workbench.recording.literal_places import BOTH_ENGINES, SQL, api_query, sql_query

ENGINES = {"morselflow": morselflow, "polars": polars}
PLACES = [
    *((engine, place) for engine in ENGINES for place in BOTH_ENGINES),
    *(("sql", place) for place in SQL),
]
ANY_TEXT = [
    "comparison",
    "list",
    "branches",
    "sort key",
    "group key",
    "red column",
    "window",
    "join key",
    "pivot",
]


def recorded(engine, place, **markers):
    if engine == "sql":
        return planscope.record(sql_query(morselflow, SQL[place], MARKERS | markers))
    query = api_query(ENGINES[engine], BOTH_ENGINES[place], MARKERS | markers)
    if place != "failure":
        return planscope.record(query)
    with pytest.raises(ENGINES[engine].exceptions.InvalidOperationError) as caught:
        planscope.record(query)
    return caught.value.recording


@pytest.mark.parametrize(("engine", "place"), PLACES)
def test_no_export_has_the_marker_and_the_findings_stay(engine, place):
    recording = recorded(engine, place)
    public = redacted(recording)
    assert markers_in_exports(public) == []
    assert [(each.rule, each.node) for each in findings_of(public)] == [
        (each.rule, each.node) for each in findings_of(recording)
    ]


@pytest.mark.parametrize("engine", [*ENGINES, "sql"])
def test_the_markers_are_found_in_a_recording_that_is_not_redacted(engine):
    assert set(markers_in(to_json(recorded(engine, "comparison")))) == {"CANARY", "731942860", "1987-06-05"}


_SYNTAX = [
    '"',
    "'",
    "\n",
    "\\",
    ", ",
    " = ",
    "(",
    ")",
    "[",
    "]",
    'col("',
    '")',
    ".sum()",
    '.alias("',
    " & ",
    "…",
]
_texts = st.lists(st.sampled_from([*_SYNTAX, MARKERS["TEXT"]]), max_size=6).map("".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=120)
@given(st.sampled_from(list(ENGINES)), st.sampled_from(ANY_TEXT), _texts, _texts)
def test_a_string_that_looks_like_a_plan_is_dropped_whole(engine, place, before, after):
    recording = recorded(engine, place, TEXT=before + MARKERS["TEXT"] + after)
    assert markers_in(to_json(redacted(recording))) == []


@pytest.mark.parametrize("engine", ENGINES)
def test_only_generated_names_are_replaced_and_the_plan_still_reads(engine):
    wide = api_query(ENGINES[engine], BOTH_ENGINES["pivot"], MARKERS)
    public = redacted(planscope.record(wide.with_columns(total=ENGINES[engine].col("CANARY") + 5)))
    assert list(public.nodes[-1].columns) == ["day", "generated_1", "generated_2", "total"]
    assert 'total = (col("generated_2") + ?)' in [line for node in public.nodes for line in node.detail]


@pytest.mark.parametrize(
    "widen",
    [lambda table: table.pivot("s", index="day", values="n"), lambda table: table.to_dummies("s")],
    ids=["pivot", "to_dummies"],
)
def test_columns_that_a_data_frame_named_after_its_values_are_replaced(widen):
    table = polars.DataFrame({"day": [1, 2], "s": ["a", MARKERS["TEXT"]], "n": [3, 4]})
    with planscope.watch() as seen:
        widen(table).sort("day").lazy().filter(polars.col("day") > 0).collect(engine="streaming")
    [recording] = seen.recordings
    assert markers_in(to_json(recording))
    assert markers_in(to_json(redacted(recording))) == []
    assert "day" in redacted(recording).nodes[-1].columns


def test_steps_keep_their_methods_and_lines_under_an_alias_of_their_file():
    recording = planscope.record(morselflow.LazyFrame({"day": [datetime.date.min]}).sort("day").head(3))
    public = redacted(recording)
    assert {"sort", "head"} <= {step.method for step in public.steps}
    for step, original in zip(public.steps, recording.steps, strict=True):
        assert step == original.model_copy(update={"source": step.source})
        assert step.source == original.source.model_copy(update={"file": "file_1"})
    assert [node.op.slice.length for node in public.nodes if node.op.type == "sort"] == [3]


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [
        ("Decimal(15, 2)", "Decimal(15, 2)"),
        ("List(Int64)", "List(Int64)"),
        ("Enum(categories=['a', 'b'])", "Enum"),
        ("List(Struct({'north': Int64}))", "List(Struct)"),
        ("Datetime('us', 'Europe/Paris')", "Datetime"),
    ],
)
def test_a_type_loses_what_it_quotes(dtype, expected):
    assert without_parameters(dtype) == expected
