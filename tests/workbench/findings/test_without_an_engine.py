"""Each rule on recordings that are built by hand: one on each side of what makes it fire."""

import pytest

from planscope.analysis.findings import RULE_NAMES, findings_of, unchecked_rules
from planscope.fixes import findings_with_fixes
from planscope.recording.audits import Audit
from planscope.recording.expressions import Redacted
from planscope.recording.model import Flow, Phase, Ports, Source
from planscope.recording.operators import (
    Aggregate,
    FallbackCause,
    Filter,
    Join,
    Other,
    Project,
    Slice,
    Sort,
    SortKey,
)
from planscope.recording.quantities import Share
from planscope.recording.suspects import Suspect
from tests.support.recordings import RED, binary, call, col, equal, node, recording, scan, sink

MB = 10**6
BY_ID = Sort(keys=[SortKey(expression=col("id"))])
ON_ID = Join(how="inner", keys=[equal("id")])


def orders(rows=50_000, **fields):
    return scan("orders", "id", "total", rows=rows, **fields)


def people(rows=100):
    return scan("people", "id", "age", rows=rows)


def grouping(stream, aggregate="sum", **fields):
    op = Aggregate(keys={"id": col("id")}, aggregates={"total": call(aggregate, "total")})
    return node("group-by", op, stream, columns=["id", "total"], rows=10, **fields)


def red_call(expression, **fields):
    op = Project(columns={"new": expression}, is_elementwise=False)
    return node("columnar-function", op, orders(), columns={"new": "Float64"}, style=RED, **fields)


def join_explosion(rows):
    return recording(sink(node("equi-join", ON_ID, orders(900), people(), rows=rows)))


def cross_join(right_rows):
    return recording(sink(node("cross-join", Join(how="cross"), orders(), people(right_rows))))


def python_udf(calls):
    return recording(sink(node("select", Project(), orders(), python=calls)))


def in_memory_fallback(operation):
    return recording(sink(node("in-memory-map", Other(operation=operation), orders(), style=RED)))


def filter_not_pushed(is_internal):
    op = Filter(conditions=[binary("total", ">", 5)], is_internal=is_internal)
    return recording(sink(node("filter", op, node("sort", BY_ID, orders()), rows=10)))


def large_build_side(side):
    return recording(sink(node("equi-join", ON_ID, orders(), people(), build_side=side)))


def large_join_sample(rows):
    return recording(sink(node("equi-join", ON_ID, orders(), people(), rows_sampled=(rows, 100))))


def full_sort(aggregate):
    return recording(sink(grouping(node("sort", BY_ID, orders()), aggregate)))


def multiplexer_backlog(taken_at_once):
    shared = node("multiplexer", Other(operation="multiplexer"), orders())
    carried = {"p1": 50_000, "p2": 50_000, "p3": taken_at_once}
    phase = Phase(
        running=["n1", "n2", "n3"],
        ports=dict.fromkeys(carried, Ports(send="ready", recv="ready")),
        flows={pipe: Flow(rows=rows) for pipe, rows in carried.items()},
    )
    return recording(sink(shared), sink(shared), phases=[phase])


def over_limit(can_spill):
    return recording(sink(orders(), peak_bytes=3 * MB, can_spill=can_spill), engine={"memory_limit": 2 * MB})


def spill(written):
    return recording(sink(node("sort", BY_ID, orders(), spilled_bytes=written, sorted_runs=4)))


def repeated_scan(table):
    other = scan(table, "id", "total", rows=50_000)
    return recording(sink(node("ordered-union", Other(operation="union"), orders(), other)))


def unpruned_scan(read):
    pieces = Share(read=read, skipped=8 - read, total=8)
    filtered = {"filters": [binary("id", "==", 7)], "stored_rows": 80_000, "row_groups": 8}
    return recording(sink(orders(1, pieces=pieces, piece_name="row groups", **filtered)))


def tiny_morsels(row_groups):
    return recording(sink(orders(row_groups=row_groups)))


def serial_bottleneck(busy_ns):
    op = Project(columns={"total": call("cum_sum", "total")}, is_elementwise=False)
    return recording(sink(node("cum_sum", op, orders(200_000, busy_ns=100), busy_ns=busy_ns)))


def out_of_memory(status, can_spill=None, **engine):
    built = recording(sink(grouping(orders(), can_spill=can_spill)), status=status, engine=engine)
    built.outcome.suspects = [Suspect(cause="groups", node="n2", held_bytes=300 * MB)]
    return built


# How to build it, what makes it fire, what keeps it quiet, and what it then says.
CASES = [
    (join_explosion, 1_500, 1_499, "The join on id multiplies rows 1.7 times"),
    (cross_join, 2, 1, "It made 50,000 rows from 50,000 on the left and 2 on the right"),
    (python_udf, ["map_elements(parse)"], [], "The select calls Python: map_elements(parse)"),
    (in_memory_fallback, "unpivot", "count", "The unpivot falls back to memory"),
    (filter_not_pushed, False, True, 'Its condition, (col("total") > 5), reads nothing that the sort by id'),
    (large_build_side, "left", "right", "It built on the 50,000 rows of its left input to look up 100"),
    (large_join_sample, 2_000_000, 1_999_999, "Its sample has 2,000,000 left, 100 right"),
    (full_sort, "sum", "first", "The sort by id makes an order that is then lost"),
    (multiplexer_backlog, 0, 50_000, "The multiplexer keeps 50,000 rows for a later reader"),
    (over_limit, False, True, "It held up to 3.0 MB under a limit of 2.0 MB"),
    (spill, 5 * MB, 0, "It wrote 5.0 MB to disk. It worked on 4 sorted runs."),
    (repeated_scan, "orders", "returns", "More than one decodes id, total."),
    (unpruned_scan, 8, 7, "Its filter on id let it skip none of its 8 row groups."),
    (tiny_morsels, 50, 49, "The orders scan sends tiny morsels"),
    (serial_bottleneck, 100, 50, "The cum_sum does 50% of the work on one thread"),
    (out_of_memory, "killed", "error", "inferred, as is its share of about 300.0 MB"),
]
RULES = [build.__name__.replace("_", "-") for build, *_ in CASES]
NEED_AN_AUDIT = ("join-drops-rows", "nulls-made", "filter-drops-nulls", "arbitrary-row")


def test_every_rule_has_a_case():
    """Those on wrong results have theirs in test_wrong_results.py."""
    assert sorted([*RULES, "join-repeats-rows", *NEED_AN_AUDIT]) == sorted(RULE_NAMES)


@pytest.mark.parametrize(("rule", "case"), list(zip(RULES, CASES, strict=True)), ids=RULES)
def test_a_rule_fires_on_one_side_of_its_threshold(rule, case):
    build, firing, quiet, words = case
    [finding] = findings_of(build(firing))
    assert finding.rule == rule
    assert words in f"{finding.title} {finding.evidence}"
    assert findings_of(build(quiet)) == []


def test_a_rule_is_not_checked_without_what_it_needs():
    built = over_limit(can_spill=False)
    assert unchecked_rules(built) == {rule: ["audit"] for rule in NEED_AN_AUDIT}
    built.audit = Audit(wall_ns=1, passes=1)
    assert unchecked_rules(built) == {}
    built.engine.reports = ["rows", "phases", "busy-time"]
    assert unchecked_rules(built) == {"over-limit": ["node-memory"], "spill": ["spilling"]}
    assert findings_of(built) == []
    assert unchecked_rules(out_of_memory("not-run"))["out-of-memory"] == ["run"]


@pytest.mark.parametrize("name", ["morselflow", "polars", "another"])
def test_advice_goes_by_what_the_engine_can_do_and_not_by_its_name(name):
    [hashing] = findings_with_fixes(out_of_memory("killed", name=name, how_to_spill="Set a limit."))
    assert 'by=pl.struct(["id"]).hash()' in hashing.rewrite and "Set a limit." not in hashing.advice
    [plain] = findings_with_fixes(
        out_of_memory("killed", True, name=name, how_to_spill="Set a limit.", lacks=["hash"])
    )
    assert 'pl.col("id").fill_null(0)' in plain.rewrite and plain.advice.endswith("Set a limit.")


@pytest.mark.parametrize(("streams", "is_rewritten"), [([True], False), ([True, False], True), ([], True)])
def test_a_fallback_is_left_alone_only_if_polars_streams_every_cause(streams, is_rewritten):
    causes = [FallbackCause(type="whole-column", polars_streams=each) for each in streams]
    [finding] = findings_with_fixes(
        recording(sink(red_call(call("is_unique", "id"), fallback_causes=causes)))
    )
    assert (finding.rewrite is not None) == is_rewritten


@pytest.mark.parametrize(("method", "is_rewritten"), [("is_last_distinct", False), ("is_unique", True)])
def test_a_rewrite_is_withheld_by_the_methods_that_it_calls_and_not_by_its_text(method, is_rewritten):
    built = recording(sink(red_call(call(method, ".reverse("))), engine={"falls_back_on": ["reverse"]})
    assert (findings_with_fixes(built)[0].rewrite is not None) == is_rewritten


@pytest.mark.parametrize("is_sql", [False, True])
def test_python_is_offered_for_any_span_but_one_of_sql(is_sql):
    span = Source(file="query", line=1, column=5, end_line=1, end_column=9, is_sql=is_sql)
    [finding] = findings_with_fixes(recording(sink(red_call(call("is_unique", "id"), source=span))))
    assert (finding.rewrite is None) == is_sql


def test_no_code_is_written_around_a_redacted_value():
    quantile = call("quantile", "total", interpolation="lower")
    quantile.args.append(Redacted())
    assert findings_with_fixes(recording(sink(red_call(quantile))))[0].rewrite is None


def test_a_slice_bounds_a_cross_join_s_side_on_a_plan_alone():
    def plan(length):
        head = node("slice", Other(operation="slice", slice=Slice(offset=0, length=length)), people(None))
        return recording(sink(node("cross-join", Join(how="cross"), orders(None), head)), status="not-run")

    assert [len(findings_of(plan(length))) for length in (1, 2, None)] == [0, 1, 1]
