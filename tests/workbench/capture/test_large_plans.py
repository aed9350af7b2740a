"""The work of running and recording a large plan grows in step with it."""

import polars
import pytest

import morselflow as pl
import planscope
from morselflow.runtime import phases
from planscope.capture.polars.steps.scans import ScansByPath
from planscope.capture.tap import log_size
from tests.workbench.recording.concats import concat_of


def mixed_query():
    """Nodes that wait, start subphase tasks, share an input, and stop early."""
    table = pl.LazyFrame({"k": [1, 2, 2, 3], "v": [4, 3, 2, 1]})
    sums = table.group_by("k").agg(pl.col("v").sum())
    branches = [
        table.join(sums, on="k").select("k", "v"),
        table.join(sums.filter(pl.col("v") > 99), on="k").select("k", "v"),
        table.join(sums, on="k", how="semi").sort("v"),
        table.select("k", v=pl.col("v") - pl.col("v").max()),
        table.with_columns(pl.col("v").sum().over("k")),
        table.reverse().head(1),
        table.unique("k").tail(2),
        table.with_columns(pl.col("v").rank().cast(pl.Int64)),
    ]
    return [pl.concat(branches), pl.concat([each.sort("k") for each in branches]).head(5)]


def test_to_leave_settled_nodes_alone_changes_no_port_and_no_phase(monkeypatch):
    def run(most_nodes):
        monkeypatch.setattr(phases, "MOST_NODES_ASKED_ALWAYS", most_nodes)
        with pl.Config(threads=1):
            recording = planscope.record(mixed_query())
        states = [(phase.running, phase.ports, phase.states) for phase in recording.phases]
        return states, sum(node.metrics.state_updates for node in recording.nodes)

    (expected, all_updates), (states, updates) = run(10_000), run(0)
    assert states == expected
    assert updates < all_updates / 2


def test_state_updates_grow_in_step_with_a_concat():
    runs = (concat_of("morselflow", "sorted", count) for count in (50, 100))
    small, large = (sum(node.metrics.state_updates for node in run.nodes) for run in runs)
    assert large <= 2.1 * small


@pytest.mark.parametrize(
    ("most_updates", "verbose", "has_phases"), [(50, "0", False), (50, "1", True), (500, "0", True)]
)
def test_polars_is_not_asked_for_a_log_that_would_dwarf_the_query(
    monkeypatch, most_updates, verbose, has_phases
):
    monkeypatch.setattr(log_size, "MOST_UPDATES", most_updates)
    monkeypatch.setenv("POLARS_VERBOSE", verbose)
    recording = planscope.record(polars.concat(polars.LazyFrame({"a": [number]}) for number in range(10)))
    assert bool(recording.phases) == has_phases
    assert any("POLARS_VERBOSE=1" in note for note in recording.notes) != has_phases
    assert recording.outcome.status == "ok"
    assert sorted(pipe.rows for pipe in recording.pipes) == [1] * 10 + [10]


def test_a_file_is_traced_to_the_scans_of_its_name_its_folders_and_patterns():
    paths = ["./data/a.csv", "data", "data/*.csv", "data/b.csv", "dat", "other/**/*.csv", None]
    scans = ScansByPath((path, 1 << number) for number, path in enumerate(paths))
    assert scans.that_may_read("file://data/a.csv") == 0b1000111
    assert scans.that_may_read(None) == 0b1111111
