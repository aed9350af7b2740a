"""A file of version 1 gets the types of version 2, and keeps its findings.

The files in recordings/ were written by the last release of version 1. findings.json lists what it found.
"""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import planscope
from planscope.fixes import findings_with_fixes
from planscope.recording.facts import facts_of
from planscope.recording.migration import Version1, migrated
from planscope.recording.model import Node
from planscope.recording.operators import expressions_of
from planscope.recording.redaction import redacted
from planscope.recording.spelling import spelt
from planscope.recording.wording import lines_of
from tests.workbench.recording.concats import concat_of
from tests.workbench.recording.exports import markers_in, markers_in_exports

FOLDER = Path(__file__).with_name("recordings")
FINDINGS = json.loads((FOLDER / "findings.json").read_text(encoding="utf-8"))
FILES = sorted({*FOLDER.glob("**/*.json")} - {FOLDER / "findings.json"})


def migrated_node(kind, *detail, engine="morselflow", columns=("a", "b", "c, d"), **more):
    more.setdefault("style", "generic")
    node = Node(id="n1", kind=kind, detail=list(detail), columns=dict.fromkeys(columns, "Int64"), **more)
    saved = Version1(engine={"name": engine}, outcome={"status": "ok"}, nodes=[node], pipes=[])
    return migrated(saved).nodes[0]


@pytest.mark.parametrize("name", FINDINGS)
def test_it_keeps_its_findings_and_so_does_its_redacted_copy(name):
    recording = planscope.load(FOLDER / "findings" / f"{name}.json")
    for each in (recording, redacted(recording)):
        found = [
            {"rule": finding.rule, "node": finding.node, "has_rewrite": finding.rewrite is not None}
            for finding in findings_with_fixes(each)
        ]
        assert found == FINDINGS[name]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_its_quantities_say_what_its_facts_did_and_it_is_saved_as_version_2(file, tmp_path):
    recording = planscope.load(file)
    for node in recording.nodes:
        assert facts_of(node.quantities, node.warnings) == (node.facts, node.inferred_facts)
    assert {"rows", "phases"} <= set(recording.engine.reports)
    recording.save(tmp_path / "new.json")
    assert json.loads((tmp_path / "new.json").read_text(encoding="utf-8"))["version"] == 2
    assert planscope.load(tmp_path / "new.json") == recording


@pytest.mark.parametrize("file", sorted(FOLDER.glob("literals/*.json")), ids=lambda file: file.stem)
def test_redaction_drops_the_literals_that_it_has_in_its_names(file):
    assert markers_in(file.read_text(encoding="utf-8"))
    assert markers_in_exports(redacted(planscope.load(file))) == []


@pytest.mark.parametrize(
    ("kind", "detail"),
    [
        ("select", ["a, c, d", 'b = (col("a") + 1)']),
        ("filter", ['(col("c, d") > 1)', 'col("a").is_null()']),
        ("group-by", ['keys: c, d, a = (col("a") % 2)', 'b = col("b").sum()']),
        ("dynamic-group-by", ["index: a, every: 1d, period: 2d", "b = len()"]),
        ("sort", ['by: c, d descending, (col("a") + "x, y") nulls last, b']),
        ("equi-join", ['on: c, d, a = (col("b") + 1)', "how: left"]),
        ("range-join", ["on: a < b, a >= c, d", "how: inner"]),
        ("slice", ["offset: -3", "length: 2"]),
        ("map", ["explode: a, c, d"]),
        ("window", ['a = col("b").sum().over(col("c, d"))']),
    ],
)
def test_an_operator_says_what_its_detail_did(kind, detail):
    assert lines_of(migrated_node(kind, *detail).op) == detail


def test_a_key_with_a_comma_in_its_name_is_one_key():
    assert list(migrated_node("group-by", "keys: c, d, a", "b = len()").op.keys) == ["c, d", "a"]


def test_a_redacted_file_s_marks_are_redacted_literals_and_unknown_options():
    op = migrated_node("columnar-function", 'a = (col("b") + ?).rank(?=?, descending=?)').op
    assert [spelt(each) for each in expressions_of(op)] == ['(col("b") + ?).rank(...)']


@pytest.mark.parametrize(
    ("because", "causes"),
    [
        ('validate="m:1" checks the keys of a whole side', [("join-validation", None, False)]),
        ("with by= (a) the rows are sorted only within each group", [("sorted-within-groups", None, False)]),
        (
            'col("a").median() needs all the rows of a group at once, and col("b").first() has no streaming '
            "form here (Polars 2.2 streams it, so there is no need to rewrite it for Polars)",
            [("whole-group", 'col("a").median()', False), ("whole-group", 'col("b").first()', True)],
        ),
        ("recursion has no streaming node", [("no-streaming-node", None, False)]),
    ],
)
def test_a_reason_becomes_causes(because, causes):
    reason = f"holds its whole input, because {because}"
    node = migrated_node("in-memory-map", style="in-memory-fallback", reason=reason)
    found = node.fallback_causes
    assert [
        (each.type, each.expression and spelt(each.expression), each.polars_streams) for each in found
    ] == causes


def test_facts_become_quantities_and_warnings():
    facts = {
        "memory grew by": "1.5 GB",
        "row groups read": "3 of 1,200",
        "groups": "many",
        "warning 1": "Odd",
    }
    node = migrated_node("multi-scan[csv]", facts=facts, inferred_facts=["memory grew by"])
    assert node.quantities.model_dump(mode="json") == {
        "memory_growth_bytes": 1_500_000_000,
        "pieces": {"read": 3, "skipped": None, "total": 1_200},
        "piece_name": "row groups",
        "inferred": ["memory_growth_bytes"],
    }
    assert node.warnings == ["Odd"]


def test_a_place_in_sql_is_marked():
    recording = planscope.load(FOLDER / "literals" / "sql-pivot.json")
    assert {node.source.is_sql for node in recording.nodes if node.source.file.startswith("<sql")} == {True}


def test_the_choice_of_a_blocker_is_worked_out_as_the_engine_reports_it():
    recording = concat_of("morselflow", "sorted", 10)
    phases = [phase.model_copy(update={"choice": None}) for phase in recording.phases]
    saved = Version1.model_from(recording.model_copy(deep=True), phases=phases)
    choices = [phase.choice for phase in recording.phases]
    assert len(set(choices)) > 1
    assert [phase.choice for phase in migrated(saved).phases] == choices


_KINDS = (
    "multi-scan select filter group-by dynamic-group-by equi-join asof-join range-join sort top-k map window"
)
_PARTS = [
    "a",
    "c, d",
    "keys: ",
    "on: ",
    "by: ",
    "index: ",
    "slice: ",
    "how: ",
    "k: ",
    "input: ",
    "unique",
    "join",
]
_SYNTAX = [" = ", ", ", " < ", '"', "(", ")", 'col("a")', ".sum()", "?", "9" * 30, "\n", " descending"]
_lines = st.lists(st.sampled_from(_PARTS + _SYNTAX), max_size=7).map("".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.sampled_from([*_KINDS.split(), "in-memory-map", "in-memory-join", "columnar-function"]),
    st.lists(_lines, max_size=3),
    st.sampled_from(["morselflow", "polars"]),
    _lines,
)
def test_any_text_is_migrated_to_a_node_that_can_be_saved(kind, detail, engine, text):
    more = {"style": "in-memory-fallback", "reason": f"holds it, because {text}", "label": text}
    node = migrated_node(kind, *detail, engine=engine, facts={"groups": text}, **more)
    assert node.detail == detail
    assert Node.model_validate_json(node.model_dump_json(), strict=True) == node
