"""Weighing the evidence on memory, in recordings that are built by hand."""

import pytest

from planscope.capture.polars.blame.weighing import suspects_of
from planscope.fixes import findings_with_fixes
from planscope.recording.model import MemorySample, Phase, Ports, Update
from planscope.recording.operators import Aggregate, Join, Other, Project, Sort, SortKey
from planscope.recording.redaction import redacted
from tests.support.recordings import RED, call, col, equal, node, recording, scan, sink

MB = 10**6
SECOND = 10**9
YELLOW = "memory-intensive"


def killed(end, *, memory=(50, 200, 400), mapped=(20, 20, 20), done=(), updates=None, **outcome):
    """Every node runs in one phase, with a sample each second. The nodes in `done` have sent their last."""
    built = recording(end, status="killed")
    built.outcome = built.outcome.model_copy(update={"memory_allowed": 400 * MB, **outcome})
    built.memory = [
        MemorySample(t_ns=second * SECOND, rss=rss * MB, mapped=pages * MB)
        for second, (rss, pages) in enumerate(zip(memory, mapped, strict=True))
    ]
    ports = {
        pipe.id: Ports(send="done" if pipe.sender in done else "ready", recv="ready") for pipe in built.pipes
    }
    running = [each.id for each in built.nodes]
    built.phases = [Phase(update_start_ns=0, start_ns=0, running=running, ports=ports, updates=updates)]
    return built


def blamed(built, *arguments):
    kinds = {each.id: each.family for each in built.nodes}
    return [(each.cause, kinds.get(each.node)) for each in suspects_of(built, *arguments)]


def first_finding(built):
    built.outcome.suspects = suspects_of(built)
    return findings_with_fixes(built)[0]


def table(rows, row_bytes=16, **fields):
    fields = {"largest_piece_bytes": MB, **fields}
    return scan("orders", "id", "text", rows=rows, row_bytes=row_bytes, **fields)


def grouping(stream, **fields):
    op = Aggregate(keys={"id": col("id")}, aggregates={"text": call("max", "text")})
    return node("group-by", op, stream, rows=0, style=YELLOW, **fields)


def sorting(stream):
    return node("sort", Sort(keys=[SortKey(expression=col("id"))]), stream, rows=0, style=YELLOW)


def joining(left, right, rows=0, **fields):
    op = Join(how="inner", keys=[equal("id")])
    return node("equi-join", op, left, right, rows=rows, style=YELLOW, **fields)


def splitting(stream, rows, morsels):
    op = Project(columns={"words": call("str.split", "text")})
    fields = {"morsels_out": morsels, "largest_morsel_rows": 40_000, "row_bytes": 8, "unmeasured_columns": 1}
    return node("select", op, stream, rows=rows, **fields)


def test_a_join_that_must_keep_rows_outweighs_a_group_by_that_took_the_same():
    wide = table(800_000, 24, unmeasured_columns=1)
    shared = node("multiplexer", Other(operation="multiplexer"), wide, row_bytes=24, unmeasured_columns=1)
    built = killed(sink(joining(shared, grouping(shared))))
    assert blamed(built) == [("join-sample", "equi-join")]
    finding = first_finding(built)
    assert (
        "other.lazy().collect().lazy()" in finding.rewrite and 'build_side="force_right"' in finding.rewrite
    )
    assert "right input had given no row yet" in finding.advice and "collect the right one" in finding.advice


def test_rows_that_a_sampling_join_has_yet_to_take_are_counted_as_its_own():
    shared = node("multiplexer", Other(operation="multiplexer"), table(800_000, 400), row_bytes=400)
    built = killed(sink(joining(shared, grouping(shared, most_groups=10))))
    next(pipe for pipe in built.pipes if (pipe.sender, pipe.receiver) == ("n2", "n4")).rows = 400_000
    assert blamed(built) == [("join-sample", "equi-join")]


@pytest.mark.parametrize(("to_come", "names_a_side"), [(50, True), (None, True), (9_000_000, False)])
def test_no_build_side_is_advised_if_the_unread_input_is_known_to_be_large(to_come, names_a_side):
    unread = table(0, file_rows=to_come)
    finding = first_finding(killed(sink(joining(unread, table(1_000_000, 300)))))
    assert ("force_left" in finding.rewrite) == names_a_side


def test_a_node_that_received_no_rows_holds_none():
    built = killed(sink(grouping(splitting(table(80_000), 0, 0))))
    assert blamed(built) == [("morsel", "select")]
    assert first_finding(built).rewrite == "pl.Config.set_streaming_chunk_size(400)\nlf.collect()"


def test_lists_that_have_passed_in_many_morsels_are_held_by_what_keeps_them():
    assert blamed(killed(sink(splitting(table(3_000_000), 3_000_000, 75)))) == [("rows", "in-memory-sink")]


def test_a_row_group_is_decoded_whole():
    stored = table(0, largest_piece_rows=6_000_000, largest_piece_bytes=576 * MB)
    finding = first_finding(killed(sink(grouping(stored))))
    assert finding.title.startswith("A row group of the orders scan was probably")
    assert "6,000,000 rows, or about 576.0 MB" in finding.evidence


@pytest.mark.parametrize(
    ("mapped", "expected"), [((20, 170, 370), ("file", "multi-scan")), ((20, 20, 20), ("groups", "group-by"))]
)
def test_the_pages_of_a_mapped_file_are_the_scan_s(mapped, expected):
    assert blamed(killed(sink(grouping(table(4_000_000))), mapped=mapped)) == [expected]


@pytest.mark.parametrize(("sent", "expected"), [(5_500_000, "in-memory-sink"), (100_000, "equi-join")])
def test_a_sample_is_let_go_as_it_is_joined(sent, expected):
    logged = {"build_side": "right", "rows_sampled": (6_000_000, 50), "bytes_built_on": 800}
    join = joining(table(6_000_000, 40), table(50), rows=sent, row_bytes=56, **logged)
    assert [kind for _, kind in blamed(killed(sink(join)))] == [expected]


def test_a_node_that_has_sent_its_last_row_holds_none():
    ordered = sorting(table(9_000_000, 32))
    ordered.node.metrics.rows_out = 4_000_000
    assert blamed(killed(sink(grouping(ordered)), done=("n1", "n2"))) == [("groups", "group-by")]


def test_few_groups_hold_little_however_many_rows_they_took():
    calling = Project(columns={"id": {"type": "python", "args": [col("id")]}})
    function = node("select", calling, table(5_000_000), row_bytes=16)
    assert blamed(killed(sink(grouping(function, most_groups=10)))) == [("function", "select")]


def test_where_two_fit_both_are_named_and_neither_is_certain():
    union = node("union", Other(operation="union"), sorting(table(4_000_000, 40)), grouping(table(0)), rows=0)
    assert blamed(killed(sink(union))) == [("rows", "sort")]
    built = killed(sink(joining(sorting(table(4_000_000, 40)), sorting(table(3_500_000, 40)))))
    assert blamed(built) == [("rows", "sort"), ("rows", "sort")]
    built.outcome.suspects = suspects_of(built)
    findings = [each for each in findings_with_fixes(built) if each.rule == "out-of-memory"]
    assert [each.node for each in findings] == ["n2", "n4"]
    assert all("may have been" in each.title and "fits too" in each.evidence for each in findings)


def test_rows_that_wait_beside_a_red_node_are_its_doing():
    shared = node("multiplexer", Other(operation="multiplexer"), table(6_000_000, 40), row_bytes=40)
    ranked = node("columnar-function", Project(is_elementwise=False), shared, rows=0, style=RED)
    built = killed(sink(node("zip", Other(operation="zip"), shared, ranked, rows=0, rows_in=0)))
    next(pipe for pipe in built.pipes if (pipe.sender, pipe.receiver) == ("n2", "n4")).rows = 0
    assert blamed(built) == [("rows", "columnar-function")]


@pytest.mark.parametrize(("memory", "expected"), [((50, 380, 400), "sort"), ((50, 380, 90, 400), "group-by")])
def test_growth_in_a_state_update_is_that_node_s_unless_it_was_given_back(memory, expected):
    both = joining(sorting(table(1_000)), grouping(table(4_000_000)))
    updates = [Update(node="n2", start_ns=0, busy_ns=SECOND)]
    built = killed(sink(both), memory=memory, mapped=[20] * len(memory), updates=updates)
    assert [kind for _, kind in blamed(built)] == [expected]


def test_planning_is_blamed_if_the_process_grew_before_there_was_a_plan():
    built = killed(sink(table(1)))
    built.nodes, built.pipes, built.phases = [], [], []
    finding = first_finding(built)
    assert (finding.node, finding.rewrite) == (None, "lf = lf.collect().lazy()")
    assert findings_with_fixes(redacted(built))[0].title == finding.title


def test_a_query_is_not_blamed_for_what_the_job_held_before_it():
    assert blamed(killed(sink(sorting(table(500_000))), memory=(370, 380, 400))) == [("earlier", None)]


@pytest.mark.parametrize(
    ("signal", "peak", "allowed", "verb"),
    [
        ("SIGTERM", 175, 16_000, None),
        ("SIGKILL", 175, 16_000, None),
        ("SIGTERM", 4_000, 16_000, None),
        ("SIGKILL", 4_000, 16_000, "may have been"),
        ("SIGKILL", 175, 180, "was probably"),
        ("SIGTERM", 15_000, 16_000, "was probably"),
    ],
)
def test_a_signal_means_memory_only_if_memory_was_short(signal, peak, allowed, verb):
    ending = {"signal": signal, "memory_allowed": allowed * MB}
    built = killed(sink(sorting(table(peak * 50_000))), memory=(50, 100, peak), **ending)
    built.outcome.suspects = suspects_of(built)
    titles = [each.title for each in findings_with_fixes(built) if each.rule == "out-of-memory"]
    assert titles == ([f"The sort by id {verb} filling memory when the process was killed"] if verb else [])
