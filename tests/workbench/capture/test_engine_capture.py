"""A recording holds what drove the run."""

import time
import weakref
from collections import Counter

import pytest

import morselflow as pl
import planscope
from morselflow.exceptions import InvalidOperationError, QueryCancelledError
from planscope import record
from planscope.capture.morselflow.recorder import Recorder, plan
from planscope.recording.garbage import without_collections
from tests.support.gallery import TPCH, gallery_query
from tests.support.rules import RuleChecker, planned

ADDITIVE = ["rows_in", "rows_out", "morsels_in", "morsels_out", "busy_ns", "cpu_ns", "state_updates"]


class PortLog(RuleChecker):
    def __init__(self):
        super().__init__()
        self.ports = []

    def phase_started(self, phase):
        super().phase_started(phase)
        self.ports.append({(pipe.id, end): state.value for (pipe, end), state in self.states.items()})


@pytest.mark.parametrize("name", TPCH)
def test_phases_hold_the_nodes_own_replies_and_add_up(name):
    with pl.Config(threads=1, lanes=2):
        recording, log = record(gallery_query(name, pl)), PortLog()
        planned(gallery_query(name, pl)).run([log])
    shown = [
        {(pipe, end): state for pipe, ports in phase.ports.items() for end, state in ports}
        for phase in recording.phases
    ]
    assert shown == log.ports
    assert [phase.running for phase in recording.phases] == [
        [n.id for n in phase.running] for phase in log.phases
    ]
    for node in recording.nodes:
        assert node.source.file == name
        for key in ADDITIVE:
            assert sum(getattr(phase.metrics[node.id], key) for phase in recording.phases) == getattr(
                node.metrics, key
            )
        assert max(phase.metrics[node.id].peak_bytes for phase in recording.phases) == node.metrics.peak_bytes
    flowed = sum(
        (Counter({pipe: flow.rows for pipe, flow in phase.flows.items()}) for phase in recording.phases),
        Counter(),
    )
    assert flowed == Counter({pipe.id: pipe.rows for pipe in recording.pipes})
    times = [t for phase in recording.phases for t in (phase.update_start_ns, phase.start_ns, phase.end_ns)]
    assert times == sorted(times)


def test_a_plan_has_the_ids_of_its_run_and_no_figures():
    unrun, run = plan(gallery_query("tpch/q21", pl)), record(gallery_query("tpch/q21", pl))
    assert [(n.id, n.kind, n.detail) for n in unrun.nodes] == [(n.id, n.kind, n.detail) for n in run.nodes]
    assert unrun.outcome.status == "not-run"
    assert {value for node in unrun.nodes for _, value in node.metrics} == {None}


def test_a_sort_accounts_for_its_input():
    recording = record(pl.LazyFrame({"a": range(100_000)}).sort("a"))
    assert 800_000 <= recording.nodes[1].metrics.peak_bytes <= 1_600_000
    assert max(sample.by_node.get("n2", 0) for sample in recording.memory) >= 800_000


def test_a_list_of_queries_is_one_graph():
    shared = pl.LazyFrame({"a": [1, 2, 2]}).group_by("a").len()
    recording = record([shared.select(pl.col("len").max()), shared.select(pl.len())])
    assert [frame.item() for frame in recording.result] == [2, 2]
    kinds = Counter(node.kind for node in recording.nodes)
    assert (kinds["group-by"], kinds["multiplexer"], kinds["in-memory-sink"]) == (1, 1, 2)


def test_an_error_in_a_phase_leaves_that_phase_open():
    with pytest.raises(InvalidOperationError) as raised:
        record(pl.LazyFrame({"a": ["x"]}).select(pl.col("a").cast(pl.Int8)))
    recording = raised.value.recording
    assert (recording.outcome.status, recording.outcome.node, recording.outcome.updating) == (
        "error",
        "n2",
        None,
    )
    assert (recording.phases[-1].running, recording.phases[-1].end_ns) == (["n1", "n2", "n3"], None)


def test_an_error_in_a_state_update_names_the_node():
    twice = pl.LazyFrame({"a": [1, 1]})
    with pytest.raises(pl.exceptions.ComputeError) as raised:
        record(twice.join(twice, on="a", validate="1:1"))
    recording = raised.value.recording
    assert recording.outcome.node == recording.outcome.updating == "n3"
    assert recording.phases[-1].end_ns is not None


def test_a_cancelled_run_says_so():
    recorder = Recorder()
    recorder.cancel()
    with pytest.raises(QueryCancelledError) as raised:
        recorder.run(pl.LazyFrame({"a": [1]}))
    assert raised.value.recording.outcome.status == "cancelled"


def test_a_peak_inside_a_long_call_is_dated_when_it_happened():
    def slow(frame):
        time.sleep(0.2)
        return frame.head(1)

    with pl.Config(morsel_rows=1000):
        recording = record(pl.LazyFrame({"a": range(10_000)}).map_batches(slow))
    peak = max(recording.memory, key=lambda sample: sample.held)
    assert peak.by_node == {"n2": 160_000}  # The morsels and their copy, before the function is called.
    assert peak.t_ns < recording.phases[1].start_ns - 0.2e9
    assert [sample.t_ns for sample in recording.memory] == sorted(sample.t_ns for sample in recording.memory)


def test_a_recording_is_freed_without_the_garbage_collector():
    with without_collections():
        recording = planscope.record(pl.LazyFrame({"k": [2, 1]}).sort("k"))
        parts = [weakref.ref(part) for part in (recording.phases[0], recording.spans[0], recording.memory[0])]
        del recording
        assert [part() for part in parts] == [None, None, None]
