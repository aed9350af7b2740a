"""What morselflow's nodes find out reaches the recording as typed values, and as facts for people."""

import numpy as np
import pyarrow as pa
import pytest

import morselflow as pl
import planscope
from morselflow.io.notes import Count
from morselflow.runtime.report import Report
from morselflow.scanning.report import ScanReport, Share
from planscope.capture.morselflow.quantities import quantities_of


def node_of(query, kind):
    [node] = [node for node in planscope.record(query).nodes if node.kind == kind]
    return node


def test_a_join_gives_its_build_side_and_the_reason():
    small, large = pl.LazyFrame({"k": [1, 2]}), pl.LazyFrame({"k": range(10)})
    join = node_of(small.join(large, on="k"), "equi-join")
    assert join.quantities.build_side == "left"
    assert join.quantities.build_side_reason.startswith("it has 2 rows")
    assert join.facts == {"build side": "left", "chosen because": join.quantities.build_side_reason}


def test_a_scan_gives_what_it_read_and_its_warnings(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n\n3\n")
    with pytest.warns(pl.exceptions.DataWarning) as caught:
        scan = node_of(pl.scan_csv(tmp_path / "t.csv"), "multi-scan[csv]")
    quantities = scan.quantities
    assert (quantities.files.read, quantities.files.skipped, quantities.files.total) == (1, 0, 1)
    assert (quantities.piece_name, quantities.pieces.read, quantities.blank_lines_skipped) == ("blocks", 1, 1)
    assert scan.warnings == [str(warning.message) for warning in caught]
    assert scan.facts == {
        "files read": "1 of 1",
        "files skipped": "0",
        "blocks read": "1 of 1",
        "blocks skipped": "0",
        "blank lines skipped": "1",
        "warning 1": scan.warnings[0],
    }


@pytest.mark.parametrize("count", Count)
def test_each_count_of_a_reader_has_its_quantity(count):
    scan = ScanReport(Share(1, 0, 1), Share(1, 0, 1), "blocks", 1, {count: 7}, [])
    assert getattr(quantities_of(Report(scan=scan)), count.name.lower()) == 7


def test_the_samples_say_which_bytes_are_inferred():
    def with_scratch(frame):
        kept.append(pa.allocate_buffer(100_000_000))
        return frame

    kept = []
    rows = pl.LazyFrame({"k": np.arange(3_000_000)}).with_columns(pl.col("k") + 1)
    recording = planscope.record(rows.map_batches(with_scratch))
    (node,) = (node for node in recording.nodes if node.style == "in-memory-fallback")
    fullest = max(recording.memory, key=lambda sample: sample.held)
    assert 50_000_000 < fullest.working[node.id] < fullest.by_node[node.id]
    assert recording.memory[0].working == {}
