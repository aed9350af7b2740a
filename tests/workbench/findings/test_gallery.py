"""Each rule on its pair of gallery queries, and on TPC-H."""

import pytest

from planscope.analysis import findings
from planscope.analysis.findings import findings_of, unchecked_rules
from planscope.queries.job import Job, Options
from planscope.queries.query_file import from_gallery
from planscope.recording.model import Metrics, Traits
from planscope.recording.quantities import Quantities
from planscope_gallery import DEFAULT_SCALE, source
from tests.support.comparing import assert_same
from tests.support.gallery import TPCH
from tests.workbench.runs import gallery_run

# No query is short of memory by itself: those rules are tested with a limit, and with `planscope record`.
# Only Polars takes a large sample.
WITHOUT_A_QUERY = ("out-of-memory", "over-limit", "spill", "large-join-sample")
# Those on wrong results are in test_wrong_results.py.
WITHOUT_A_QUERY += (
    "join-repeats-rows",
    "join-drops-rows",
    "nulls-made",
    "filter-drops-nulls",
    "arbitrary-row",
)
RULE_NAMES = [rule for rule in findings.RULE_NAMES if rule not in WITHOUT_A_QUERY]


def name_of(rule):
    return f"findings/{rule.replace('-', '_')}"


def run_of(rule, twin=""):
    return gallery_run(name_of(rule) + twin, DEFAULT_SCALE)


def plan_of(name):
    recording = Job(from_gallery(name), Options()).plan()
    assert recording.outcome.status == "not-run", recording.outcome.message
    return recording


def rules_of(recording):
    return {finding.rule for finding in findings_of(recording)}


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_a_query_raises_its_rule_and_the_mended_twin_does_not(rule):
    beside = {"python-udf"} if rule == "unpruned-scan" else set()
    assert rules_of(run_of(rule)) == {rule} | beside
    assert rules_of(run_of(rule, "_mended")) == beside


@pytest.mark.parametrize("rule", [rule for rule in RULE_NAMES if rule != "join-explosion"])
def test_the_twin_gives_the_same_answer(rule):
    is_ordered = rule in ("full-sort", "in-memory-fallback")
    assert_same(run_of(rule, "_mended").result, run_of(rule).result, ordered=is_ordered)


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        ("in-memory-fallback", ".rank("),
        ("join-explosion", ".join("),
        ("filter-not-pushed", ".filter("),
        ("unpruned-scan", "scan_parquet("),
        ("full-sort", ".sort("),
    ],
)
def test_a_finding_names_the_line_at_fault(rule, code):
    [finding] = (finding for finding in findings_of(run_of(rule)) if finding.rule == rule)
    assert code in source(name_of(rule)).splitlines()[finding.source.line - 1]


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_a_plan_alone_raises_the_rules_that_need_no_run(rule):
    recording = plan_of(name_of(rule))
    found = [finding for finding in findings_of(recording) if finding.rule == rule]
    assert [finding.cost_ns for finding in found] == ([] if rule in unchecked_rules(recording) else [None])
    assert rule not in rules_of(plan_of(name_of(rule) + "_mended"))


@pytest.mark.parametrize("name", TPCH)
def test_tpch_raises_nothing(name):
    assert findings_of(gallery_run(name, DEFAULT_SCALE)) == []
    assert findings_of(plan_of(name)) == []


@pytest.mark.parametrize("rule", RULE_NAMES)
def test_with_only_what_polars_reports_the_rules_that_can_tell_still_fire(rule):
    recording = run_of(rule).model_copy(deep=True)
    recording.phases = []
    for node in recording.nodes:
        node.reason = node.subject = node.source = node.columns = None
        node.quantities, node.traits = Quantities(), Traits()
        reported = {"rows_in", "rows_out", "morsels_in", "morsels_out", "busy_ns"}
        node.metrics = Metrics(**node.metrics.model_dump(include=reported))
    for pipe in recording.pipes:
        pipe.rows = pipe.morsels = None

    can_tell = {"in-memory-fallback", "join-explosion", "cross-join", "full-sort", "tiny-morsels"}
    assert rules_of(recording) - {"serial-bottleneck"} == {rule} & can_tell
    assert not any("None" in f.title + f.evidence + f.advice for f in findings_of(recording))
