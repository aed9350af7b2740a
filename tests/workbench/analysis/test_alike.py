"""Which branches fold into one, and which of their members stand out."""

import pytest

from planscope.analysis.alike import FEWEST_TO_FOLD, folded_plan
from planscope.analysis.figures import Figures
from planscope.analysis.outliers import outliers_among
from planscope.recording.operators import Filter, Other
from tests.support.alike import concat_of_scans, scans, union
from tests.support.recordings import node, recording, sink
from tests.workbench.recording.concats import ENGINES, concat_of


def boxes(run):
    """Each drawn node's kind and count. Every node and pipe must be in just one box."""
    drawn = folded_plan(run)
    assert sorted(each.id for box in drawn.nodes.values() for each in box) == sorted(n.id for n in run.nodes)
    assert sorted(each.id for box in drawn.pipes.values() for each in box) == sorted(p.id for p in run.pipes)
    assert {end for pipe in drawn.plan.pipes for end in (pipe.sender, pipe.receiver)} == drawn.nodes.keys()
    return sorted((box[0].family, len(box)) for box in drawn.nodes.values() if len(box) > 1)


def filtered(stream):
    return node("filter", Filter(), stream)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_concat_folds_on_both_engines(engine):
    assert {("in-memory-source", 10), ("group-by", 10)} <= set(boxes(concat_of(engine, "grouped", 10)))


def test_a_few_branches_stay_apart():
    assert boxes(concat_of_scans(FEWEST_TO_FOLD - 1)) == []


def test_branches_of_another_shape_make_another_fold():
    mixed = [filtered(each) if number % 2 else each for number, each in enumerate(scans(19))]
    assert boxes(recording(sink(union(*mixed)))) == [("filter", 9), ("multi-scan", 9), ("multi-scan", 10)]


def test_a_shared_input_is_drawn_once_and_tells_branches_apart():
    shared = [node("multiplexer", Other(operation="multiplexer"), each) for each in scans(2)]
    branches = [filtered(shared[number < 8]) for number in range(17)]
    assert boxes(recording(sink(union(*branches)))) == [("filter", 8), ("filter", 9)]


def test_a_branch_may_split_and_meet_again():
    diamonds = [union(filtered(each), each) for each in scans(8)]
    assert boxes(recording(sink(union(*diamonds)))) == [
        ("filter", 8),
        ("multi-scan", 8),
        ("ordered-union", 8),
    ]


def test_folds_within_folds_multiply():
    run = recording(sink(union(*(union(*scans(9)) for _ in range(8)))))
    assert boxes(run) == [("multi-scan", 72), ("ordered-union", 8)]


def test_alike_queries_of_one_run_fold():
    assert boxes(recording(*map(sink, scans(8)))) == [("in-memory-sink", 8), ("multi-scan", 8)]


def test_the_branch_that_failed_stays_in_sight():
    run = concat_of_scans(20, status="error")
    run.outcome.node = "n5"
    assert boxes(run) == [("multi-scan", 19)]
    assert "n5" in folded_plan(run).nodes


def outliers(run):
    found = outliers_among(folded_plan(run).nodes["n1"], run, Figures(run))
    return {kind.title: [id for id, _ in kind.named] for kind in found}


def test_outliers_are_far_from_the_median_and_above_the_noise():
    run = concat_of_scans(20)
    run.nodes[2].metrics.rows_out = 0
    run.nodes[3].metrics.busy_ns = 5_500_000
    assert outliers(run) == {"slowest": ["n8"], "most rows": ["n8"], "fewest rows": ["n3"]}


def test_a_run_that_ended_early_has_no_outliers():
    assert outliers(concat_of_scans(20, status="killed")) == {}
