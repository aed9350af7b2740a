"""What a recording and its findings say of a run under a memory limit."""

from itertools import pairwise

from planscope.fixes import findings_with_fixes
from planscope.recording.redaction import redacted
from tests.workbench.runs import SPILLING_QUERY, run_text, spilling_run


def found(recording, rule):
    kinds = {node.id: node.kind for node in recording.nodes}
    return {
        kinds[finding.node]: finding for finding in findings_with_fixes(recording) if finding.rule == rule
    }


def test_bytes_spilled_and_read_back_add_up_by_phase_and_over_time():
    recording = spilling_run()
    assert recording.engine.memory_limit == 2_000_000
    spillers = [node for node in recording.nodes if node.metrics.spilled_bytes]
    assert {"equi-join", "sort"} <= {node.kind for node in spillers}
    for node in spillers:
        for metric, series in (("spilled_bytes", "spilled"), ("read_back_bytes", "read_back")):
            total = getattr(node.metrics, metric)
            assert total == sum(getattr(phase.metrics[node.id], metric) for phase in recording.phases)
            so_far = [getattr(sample, series).get(node.id, 0) for sample in recording.memory]
            assert (so_far[0], so_far[-1]) == (0, total)
            assert all(earlier <= later for earlier, later in pairwise(so_far))
    assert redacted(recording).memory == recording.memory


def test_a_node_that_spills_is_a_finding():
    spills = found(spilling_run(), "spill")
    assert "under a memory limit of 2.0 MB" in spills["sort"].evidence
    assert "sorted runs" in spills["sort"].evidence and "top_k" in spills["sort"].advice
    assert "partitions" in spills["equi-join"].evidence
    assert spills["sort"].source.line == 5


def test_so_is_one_that_cannot_and_passes_the_limit():
    assert list(found(spilling_run(), "over-limit")) == ["in-memory-sink"]
    assert "sink_parquet" in found(spilling_run(), "over-limit")["in-memory-sink"].rewrite
    assert "in the sink, which cannot spill" in found(spilling_run(), "spill")["sort"].evidence


def test_neither_is_raised_within_the_limit():
    recording = run_text(SPILLING_QUERY)
    assert found(recording, "spill") == found(recording, "over-limit") == {}
