from itertools import combinations, pairwise

import pytest

import morselflow as pl
import planscope
import planscope_gallery
from planscope.recording.graph import input_pipes
from planscope.render.graphviz import limits
from planscope.render.graphviz.layout import lay_out
from tests.support.pictures import svg_of
from tests.workbench.runs import gallery_run


def overlap(a, b):
    return a.x < b.x + b.width and b.x < a.x + a.width and a.y < b.y + b.height and b.y < a.y + a.height


@pytest.mark.parametrize("name", planscope_gallery.names())
def test_nodes_are_apart_and_pipes_rise_between_them(name):
    recording = gallery_run(name)
    layout = lay_out(recording)
    boxes = list(layout.nodes.values())
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    assert all(
        0 < box.x < layout.width - box.width and 0 < box.y < layout.height - box.height for box in boxes
    )

    for pipe in recording.pipes:
        points = layout.pipes[pipe.id]
        sender, receiver = layout.nodes[pipe.sender], layout.nodes[pipe.receiver]
        assert sender.x < points[0][0] < sender.x + sender.width
        assert receiver.x < points[-1][0] < receiver.x + receiver.width
        assert (points[0][1], points[-1][1]) == (sender.y, receiver.y + receiver.height)
        assert all(lower[1] > upper[1] for lower, upper in pairwise(points))
        for x, y in points[1:-1]:
            assert not any(
                box.x <= x <= box.x + box.width and box.y <= y <= box.y + box.height for box in boxes
            )

    for pipes in input_pipes(recording).values():
        arrivals = [layout.pipes[pipe.id][-1][0] for pipe in pipes]
        assert arrivals == sorted(set(arrivals))


def test_a_long_row_of_joins_stands_upright_and_a_short_one_stays_balanced():
    def middles(name):
        recording = gallery_run(name)
        boxes = lay_out(recording).nodes
        return {boxes[n.id].x + boxes[n.id].width / 2 for n in recording.nodes if n.kind == "equi-join"}

    assert (len(middles("tpch/q05")), len(middles("tpch/q03"))) == (1, 2)


def test_two_pipes_between_the_same_nodes_stay_apart():
    frame = pl.LazyFrame({"a": [1, 2]}).group_by("a").len()
    layout = lay_out(planscope.record(frame.join(frame, on="a")))
    ends = [point for points in layout.pipes.values() for point in (points[0], points[-1])]
    assert len(set(ends)) == len(ends)


@pytest.mark.parametrize("limit", ["MAX_NODES", "MAX_PIPE_SPANS"])
@pytest.mark.parametrize("render", [lay_out, svg_of])
def test_a_plan_past_a_limit_is_refused(limit, render, monkeypatch):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(limits.TooLargeError, match="At most 3 are drawn"):
        render(gallery_run("tpch/q03"))
