"""A run opens on its answer: the overview, and the inspector beside it."""

from functools import cache
from pathlib import Path

import polars
import pytest
from playwright.sync_api import expect

import planscope
from planscope.analysis.figures import Figures, rows_text
from planscope.analysis.findings import findings_of
from planscope.api.recording import with_methods
from planscope.capture.polars.saved import add_log, from_dot
from planscope.recording.model import Source
from planscope.render.html.assets import for_script
from planscope.render.html.standalone import page_around_view
from planscope.render.html.view import view_of
from tests.workbench.browser.driving import IDS, inside
from tests.workbench.runs import gallery_run

LAPTOP = {"width": 1366, "height": 768}
SAMPLES = Path(__file__).parents[1] / "polars" / "samples"
TEXTS = """nodes => Object.fromEntries(nodes.map(node => [node.dataset.node,
    [".time", ".share", ".memory", ".place"].map(part => node.querySelector(part).textContent || null)]))"""


@cache
def polars_join():
    orders = polars.LazyFrame({"key": [1, 2, 2, 3, 4], "n": range(5)})
    names = polars.LazyFrame({"key": [1, 2], "name": ["a", "b"]})
    return planscope.record(orders.join(names, on="key").sort("n"))


def page_of(view):
    return for_script(view.model_dump_json()).join(page_around_view())


def expect_step(tab, step):
    expect(tab.canvas).to_have_attribute("data-step", step)


def test_the_first_screen_shows_the_slowest_node_with_its_share_and_its_line(opened):
    recording = gallery_run("tpch/q21").model_copy(deep=True)
    # The node farthest from the top of a plan that is taller than the screen.
    boxes = view_of(recording).layout.nodes
    slowest = max(recording.nodes, key=lambda node: boxes[node.id].y)
    slowest.metrics.busy_ns = 0
    slowest.metrics.busy_ns = 3 * sum(node.metrics.busy_ns for node in recording.nodes)
    recording.wall_ns = None
    tab = opened(recording)
    tab.page.set_viewport_size(LAPTOP)
    tab.page.reload()
    expect_step(tab, "overview")
    box, line = tab.node(slowest.id), f"q21.py:{slowest.source.line}"
    expect(box).to_be_in_viewport(ratio=0.99)
    assert inside(box.bounding_box(), tab.canvas.bounding_box())
    first = tab.inspector.locator("[data-top=time] li").first
    for place in (box, first, tab.page.locator(".sentence")):
        assert "75%" in place.inner_text() and line in place.text_content()
    assert box.locator(".bar").evaluate("bar => +bar.style.getPropertyValue('--part')") == 0.75
    first.hover()
    assert tab.page.locator(".pointed").evaluate_all(IDS) == [slowest.id]
    first.click()
    expect(tab.inspector.locator("h2")).to_contain_text(slowest.id)


def test_boxes_pipes_and_lists_show_the_recordings_figures(opened):
    recording = gallery_run("examples/three_colours")
    figures = {node.id: Figures(recording).of([node.id]) for node in recording.nodes}
    tab = opened(recording)
    assert tab.page.locator("[data-node]").evaluate_all(TEXTS) == {
        id: [each.time, each.percent, each.memory, each.place] for id, each in figures.items()
    }
    rows = [rows_text(recording, pipe.rows) for pipe in recording.pipes]
    expect(tab.page.locator("[data-pipe] text")).to_have_text(rows)
    expect(tab.page.locator("[data-pipe] .port:visible, [data-node].running")).to_have_count(0)
    for name, key in (("time", "busy_ns"), ("memory", "peak_bytes")):
        ranked = sorted(recording.nodes, key=lambda node: -getattr(node.metrics, key))
        listed = tab.inspector.locator(f"[data-top={name}] [data-top-node]").all()
        assert len(listed) > 1
        assert [row.get_attribute("data-top-node") for row in listed] == [n.id for n in ranked[: len(listed)]]

    [finding] = findings_of(recording)
    row = tab.inspector.locator("[data-top-finding]")
    expect(row).to_contain_text(f"{finding.title} three_colours.py:{finding.source.line}")
    row.get_by_role("button").click()
    expect(tab.page.locator(".findings .chosen")).to_contain_text(finding.advice)


def test_keys_lead_through_the_phases_whose_bar_is_as_wide_as_their_times(opened):
    recording = gallery_run("examples/build_and_probe").model_copy(deep=True)
    for index, phase in enumerate(recording.phases):  # They take 1, 3, 5, ... seconds.
        phase.update_start_ns = phase.start_ns = index**2 * 10**9
        phase.end_ns = (index + 1) ** 2 * 10**9
    tab = opened(recording)
    widths = [segment.bounding_box()["width"] for segment in tab.page.locator(".segment").all()]
    assert [width / widths[0] for width in widths] == pytest.approx(range(1, 2 * len(widths), 2), rel=0.02)

    for key, step in (("ArrowRight", "1"), ("ArrowLeft", "overview"), ("End", "end"), ("o", "overview")):
        tab.page.keyboard.press(key)
        expect_step(tab, step)
    tab.page.locator(".segment").nth(1).click()
    expect_step(tab, "2")
    tab.page.reload()
    expect_step(tab, "2")

    expect(tab.button("Predict")).to_be_hidden()
    tab.button("Overview").click()
    tab.button("More").click()
    tab.button("Predict").click()
    expect(tab.page.get_by_label("Prediction")).to_contain_text("will run after phase 1")
    expect(tab.button("Present")).to_be_hidden()


def test_a_log_that_breaks_off_opens_on_its_last_phase(opened):
    dot, log = ((SAMPLES / f"join_groupby_sort-2.2.0.{end}").read_text() for end in ("dot", "log"))
    lines = log.splitlines()
    last_start = [at for at, line in enumerate(lines) if "running" in line and "subgraph" in line][-1]
    recording = from_dot(dot)
    add_log(recording, dot, "\n".join(lines[: last_start + 1]))
    assert (recording.outcome.status, recording.outcome.updating) == ("incomplete", None)
    assert len(recording.phases) > 1
    tab = opened(with_methods(recording))
    expect_step(tab, str(len(recording.phases)))
    assert set(tab.page.locator(".running[data-node]").evaluate_all(IDS)) == set(recording.phases[-1].running)
    tab.button("Overview").click()
    expect(tab.inspector).to_contain_text("holds no times of nodes")


def test_bounds_unattributed_time_and_inferred_lines_say_what_they_are(opened):
    recording = polars_join().model_copy(deep=True)
    recording.outcome.status, recording.wall_ns = "killed", 10**10
    recording.phases.pop()
    for node in recording.nodes:
        node.metrics.busy_ns = 0
    [sort] = [node for node in recording.nodes if node.kind == "sort"]
    sort.metrics.busy_ns, sort.source = 10**9, Source(file="/jobs/etl.py", line=7, inferred=True)
    tab = opened(recording)
    expect_step(tab, str(len(recording.phases)))
    tab.button("Overview").click()
    place = "probably etl.py:7"
    rows = tab.inspector.locator("[data-top=time] li")
    expect(rows).to_have_text(["Unattributed90%in no node's time9 s", f"sort n10%{place}≥ 1 s"])
    expect(tab.page.locator(".sentence")).to_contain_text("9 s (90%) is in no node's time.")
    expect(tab.node(sort.id)).to_contain_text(f"≥ 1 s{place}")
    assert all(text.startswith("≥") for text in tab.page.locator("[data-pipe] text").all_text_contents())


def test_the_inspector_gives_a_joins_inputs_and_folds_away_what_is_not_reported(opened):
    recording = polars_join()
    [join] = [node for node in recording.nodes if node.kind == "equi-join"]
    tab = opened(recording)
    tab.node(join.id).click()
    sides = [side + ", the build side" * (side == join.quantities.build_side) for side in ("left", "right")]
    inputs = tab.inspector.locator("[data-port=input] .carried")
    expect(inputs).to_have_text([f"{sides[0]}5 rows", f"{sides[1]}2 rows"])
    tab.show_table("Nodes")
    assert "unknown" not in tab.page.locator(".planscope").inner_text()
    expect(tab.inspector.locator("tr", has_text="Busy")).to_contain_text("summed over threads")

    missing = [key for key, value in join.metrics.model_dump().items() if value is None]
    tab.inspector.get_by_text(f"{len(missing)} figures that Polars {polars.__version__} did not").click()
    tab.inspector.get_by_text("What these terms mean").click()
    tab.step_to(1)
    expect(tab.inspector.locator("[data-disclosure=unreported] dd:visible")).to_have_count(len(missing))
    expect(tab.inspector.get_by_text("A batch of rows")).to_be_visible()


def test_tab_reaches_each_pipe_and_enter_inspects_it(opened):
    recording = polars_join()
    tab = opened(recording)
    tab.page.locator("[data-node]").last.focus()
    for pipe in recording.pipes:
        tab.page.keyboard.press("Tab")
        tab.page.keyboard.press("Enter")
        expect(tab.inspector.locator("h2")).to_have_text(f"pipe {pipe.id}")


def test_side_by_side_each_engine_has_a_legend_and_an_inspector(opened):
    view = view_of(polars_join())
    view.beside = view_of(gallery_run("examples/build_and_probe"))
    tab = opened(page_of(view))
    for engine, shown in (("morselflow", view.beside), ("polars", view)):
        pane = tab.page.locator(f'[data-engine="{engine}"]')
        expect(pane.get_by_label("Legend")).to_be_in_viewport(ratio=0.99)
        node = shown.recording.nodes[0]
        pane.locator(f'[data-node="{node.id}"]').click()
        title = pane.locator("[data-inspector] h2")
        expect(title).to_have_text(f"{node.kind} {node.id}")
        expect(title).to_be_in_viewport(ratio=0.99)


def test_a_polars_query_on_morselflow_says_whose_figures_these_are(opened):
    recording = gallery_run("examples/build_and_probe").model_copy(deep=True)
    scan = recording.nodes[0]
    recording.engine.adapted_from, scan.delegated = "Polars 2.2.0", ["scan_csv"]
    tab = opened(recording)
    whose = "morselflow's figures, for a Polars query · 1 node with calls of Polars"
    expect(tab.page.locator("header .figures")).to_contain_text(whose)
    assert tab.page.locator("[data-node]", has_text="Polars").evaluate_all(IDS) == [scan.id]
    tab.node(scan.id).click()
    expect(tab.inspector).to_contain_text("Polars evaluates scan_csv inside it")
