import pytest

import planscope_gallery
from planscope.analysis.blocked import waits_of
from tests.workbench.runs import bare, gallery_run, run_text

TWO_JOINS = """\
import morselflow as pl
from planscope_gallery import tpch_path
nation, region, supplier = (pl.scan_parquet(tpch_path(name)) for name in ("nation", "region", "supplier"))
query = (
    supplier.join(nation, left_on="s_nationkey", right_on="n_nationkey", build_side="force_right")
    .join(region, left_on="n_regionkey", right_on="r_regionkey", build_side="force_right")
)
"""


def holder(pipe, phase):
    return pipe.sender if phase.ports[pipe.id].send == "blocked" else pipe.receiver


def cause_of(recording, index, waits, pipe):
    pipes = {pipe.id: pipe for pipe in recording.pipes}
    while (next := waits.next[pipe]) is not None:
        # Each pipe of a chain starts or ends at the node that holds up the one before.
        assert holder(pipes[pipe], recording.phases[index]) in (pipes[next].sender, pipes[next].receiver)
        pipe = next
    return holder(pipes[pipe], recording.phases[index])


@pytest.mark.parametrize("name", planscope_gallery.names())
def test_every_wait_ends_at_a_node_that_runs_or_could(name):
    recording = gallery_run(name)
    for index, (phase, waits) in enumerate(zip(recording.phases, waits_of(recording), strict=True)):
        for pipe, ports in phase.ports.items():
            if "blocked" in (ports.send, ports.recv):
                cause = cause_of(recording, index, waits, pipe)
                assert cause in [*phase.running, *phase.runnable]
                assert cause in waits.causes
        assert not phase.running or "does not say" not in waits.choice


def scan_waits_for(recording, table):
    waits = waits_of(recording)[0]
    [scan] = (node.id for node in recording.nodes if node.subject == table)
    return waits.causes[cause_of(recording, 0, waits, waits.first[scan])]


def test_the_cause_is_named_with_what_it_does_and_why_it_was_picked():
    recording = run_text(TWO_JOINS)
    assert scan_waits_for(recording, "supplier") == (
        "the join on s_nationkey, which could be building its table from nation, but waits for its turn"
    )
    assert scan_waits_for(recording, "nation") == scan_waits_for(recording, "supplier")
    first, second, *_ = waits_of(recording)
    assert "the join on n_regionkey, which is building its table from region" in first.causes.values()
    assert first.choice == (
        "Blockers that fill large buffers take turns. The join on n_regionkey was picked over the join on "
        "s_nationkey, because a consumer is ready for its rows, so its buffer can be emptied soonest."
    )
    assert second.choice == "The join on s_nationkey was the only pipeline blocker that could run."


def test_a_choice_whose_reason_was_not_recorded_is_not_explained():
    recording = run_text(TWO_JOINS)
    recording.phases[0].choice = None
    assert waits_of(recording)[0].choice.endswith("The recording does not say why not.")


def test_port_states_alone_give_the_same_chains():
    recording = gallery_run("tpch/q21")
    for full, inferred in zip(waits_of(recording), waits_of(bare(recording)), strict=True):
        assert (inferred.next, inferred.first, inferred.choice) == (full.next, full.first, None)


@pytest.mark.parametrize("name", planscope_gallery.names())
def test_a_phase_s_waits_do_not_depend_on_the_phases_before(name):
    recording = gallery_run(name)
    for phases in (recording.phases, recording.phases[::-1]):
        alone = [waits_of(recording.model_copy(update={"phases": [phase]}))[0] for phase in phases]
        assert waits_of(recording.model_copy(update={"phases": phases})) == alone
