"""The figures and the folds in what `export` draws, and the times in its trace."""

import json
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pygraphviz
import pytest

import planscope
from planscope.analysis.figures import Figures, rows_text
from planscope.recording.model import Phase, Source
from planscope.recording.writing import save
from planscope.render.trace import trace
from tests.support.alike import concat_of_scans
from tests.workbench.recording.concats import concat_of
from tests.workbench.runs import gallery_run


@pytest.fixture
def export(command):
    def export(recording, arguments):
        save(recording, "run.json")
        ended = command(f"export run.json -o {arguments}")
        return ended.err if ended.code else Path(arguments.split()[0]).read_text("utf-8")

    return export


def texts(svg):
    """The text of each node and edge, by its name."""
    groups = (each for each in ElementTree.fromstring(svg).iter() if each.get("class") in ("node", "edge"))
    return {group[0].text: " ".join(" ".join(group.itertext()).split()[1:]) for group in groups}


def test_a_picture_has_the_figures_of_the_overview(export):
    recording = gallery_run("tpch/q03")
    drawn = texts(export(recording, "run.svg"))
    for node in recording.nodes:
        own = Figures(recording).of([node.id])
        for text in filter(None, (own.time, own.percent, own.memory, own.place)):
            assert " ".join(text.split()) in drawn[node.id]
    for pipe in recording.pipes:
        assert drawn[f"{pipe.sender}->{pipe.receiver}"] == f"{rows_text(recording, pipe.rows)} rows"


def test_a_bar_is_as_long_as_its_share(export):
    recording = concat_of_scans(2)
    recording.nodes[1].metrics.busy_ns = 3_000_000
    graph = pygraphviz.AGraph(string=export(recording, "run.dot"))
    assert (
        '<TD WIDTH="30" HEIGHT="7" FIXEDSIZE="TRUE" BGCOLOR="#c2410c">' in graph.get_node("n1").attr["label"]
    )


def test_lower_bounds_and_inferred_lines_are_marked(export):
    recording = concat_of_scans(2, status="killed")
    recording.nodes[0].source = Source(file="/jobs/etl.py", line=7, inferred=True)
    recording.outcome.node, recording.outcome.inferred = "n1", True
    drawn = texts(export(recording, "run.svg"))
    assert all(text in drawn["n1"] for text in ("≥ 1 ms", "probably etl.py:7", "suspected"))
    assert drawn["n1->n3"] == "≥ 10 rows"


def test_without_metrics_it_is_the_bare_plan_that_to_dot_gives(export):
    recording = gallery_run("tpch/q03")
    assert export(recording, "run.dot --no-metrics") == recording.to_dot()
    assert export(recording, "run.dot") == recording.to_dot(metrics=True) != recording.to_dot()
    assert "--no-metrics is for .dot or .svg or .png" in export(recording, "run.html --no-metrics")


def test_a_picture_is_not_taken_for_a_plan_to_open(export, command):
    export(concat_of_scans(2), "run.dot")
    assert "it is a picture with figures" in command("show run.dot").err


def test_2000_scans_are_one_box_with_sums_and_outliers(export):
    recording = concat_of_scans(2_000)
    drawn = texts(export(recording, "run.svg"))
    assert drawn.keys() == {"n1", "n2001", "n2002", "n1->n2001", "n2001->n2002"}
    assert "\N{MULTIPLICATION SIGN} 2,000 2.08 s · 100%" in drawn["n1"]
    assert "slowest: n8 part-7, 81 ms (median 1 ms)" in drawn["n1"]
    assert drawn["n1->n2001"] == "29K rows in all"
    assert "2,002 nodes to draw" in export(recording, "run.svg --unfold")
    assert len(pygraphviz.AGraph(string=planscope.load("run.json").to_dot())) == 2_002


def test_a_phase_of_a_fold_counts_each_state(export):
    drawn = texts(export(concat_of("morselflow", "plain", 10), "run.svg --phase 4 --no-metrics"))
    assert "recv: 6 blocked, 3 done, 1 ready send: 7 ready, 3 done" in drawn.values()
    assert sum("(running: 1 of 10)" in text for text in drawn.values()) == 2


def test_abutting_slices_still_abut_once_perfetto_has_truncated_them():
    recording = concat_of_scans(1)
    edges = list(pairwise(range(1_000, 2_000_000, 1_001)))
    recording.phases = [Phase(start_ns=start, end_ns=end, running=["n1"], ports={}) for start, end in edges]
    slices = [event for event in json.loads(trace(recording))["traceEvents"] if event["ph"] == "X"]
    starts, lengths = ([int(each[key] * 1000) for each in slices] for key in ("ts", "dur"))
    assert [(start, start + length) for start, length in zip(starts, lengths, strict=True)] == edges
