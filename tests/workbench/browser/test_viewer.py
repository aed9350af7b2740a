"""The viewer shows what the recording holds."""

import re
from contextlib import closing
from xml.etree import ElementTree

import pygraphviz
import pytest
from playwright.sync_api import expect

from tests.workbench.browser.driving import IDS, PORTS, WINDOW, Tab, inside
from tests.workbench.runs import bare, gallery_run

MARKS = """pipes => Object.fromEntries(pipes.map(pipe => [
    pipe.dataset.pipe, [...pipe.querySelectorAll(".port")].map(mark => mark.getAttribute("d"))]))"""


@pytest.fixture(scope="module")
def shared_tab(browser, server):
    with closing(Tab(browser, server.url)) as tab:
        tab.wait_for("examples/three_colours")
        yield tab


@pytest.fixture
def tab(shared_tab):
    """On a new run of the opening example."""
    shared_tab.page.set_viewport_size(WINDOW)
    shared_tab.pick("examples/own_data")
    shared_tab.pick("examples/three_colours")
    shared_tab.canvas.focus()
    return shared_tab


def test_every_phase_of_q3_shows_the_recorded_states(tab):
    tab.pick("tpch/q03")
    recording = tab.recording()
    assert recording["outcome"]["status"] == "ok"
    assert len(recording["phases"]) > 3
    pipes = tab.page.locator("[data-pipe]")
    shapes, sentences = set(), []
    tab.step_to(1)
    for phase in recording["phases"]:
        assert pipes.evaluate_all(PORTS) == phase["ports"]
        assert sorted(tab.page.locator("[data-node].running").evaluate_all(IDS)) == sorted(phase["running"])
        for id, state in phase["states"].items():
            waits = state == "emitting" and id not in phase["running"]
            assert tab.node(id).locator(".state").text_content() == ("waiting" if waits else state)
        for id, marks in pipes.evaluate_all(MARKS).items():
            shapes |= set(zip((phase["ports"][id]["send"], phase["ports"][id]["recv"]), marks, strict=True))
        sentences.append(tab.page.locator(".sentence").text_content())
        tab.page.keyboard.press("ArrowRight")
    # Three states, and one shape for each.
    assert len(shapes) == len(dict(shapes)) == len(set(dict(shapes).values())) == 3
    assert "collects the result" in sentences[-2]


def test_buttons_bar_keys_and_play_all_step(tab):
    tab.button("Next phase").click()
    tab.button("Next phase").click()
    expect(tab.position).to_contain_text("Phase 2 ")
    tab.page.keyboard.press("ArrowRight")
    expect(tab.position).to_contain_text("Phase 3 ")
    tab.button("Previous phase").click()
    expect(tab.position).to_contain_text("Phase 2 ")
    tab.button("Last phase").click()
    expect(tab.position).to_have_text("End")
    tab.button("First phase").click()
    expect(tab.position).to_contain_text("Phase 1 ")
    tab.page.get_by_role("slider", name="Phase").locator(".segment").nth(2).click()
    expect(tab.position).to_contain_text("Phase 3 ")
    tab.button("Play").click()
    expect(tab.position).to_have_text("End")
    expect(tab.button("Play")).to_be_visible()


def test_the_inspector_lists_a_nodes_steps_and_each_leads_to_its_line(tab):
    recording = tab.recording()
    steps = {step["id"]: step for step in recording["steps"]}
    node = next(node for node in recording["nodes"] if node["kind"] == "group-by")
    own = [steps[id] for id in node["steps"]]
    assert [step["method"] for step in own] == ["group_by", "agg"]
    tab.node(node["id"]).click()
    rows = tab.inspector.locator("[data-query-step]")
    expect(rows).to_have_text([f"{step['method']}line {step['source']['line']}" for step in own])
    rows.last.get_by_role("button").click()
    chosen = tab.page.locator(".source .chosen")
    expect(chosen).to_have_attribute("data-line", str(own[-1]["source"]["line"]))
    expect(chosen).to_contain_text(".agg(")
    expect(chosen).to_be_in_viewport()


def test_the_inspector_gives_exact_totals_and_the_users_line(tab):
    for node in tab.recording()["nodes"]:
        tab.node(node["id"]).click()
        expect(tab.inspector.locator("h2")).to_have_text(f"{node['kind']} {node['id']}")
        shown = tab.inspector.locator("[data-value]").evaluate_all(
            "all => Object.fromEntries(all.map(cell => [cell.dataset.metric, Number(cell.dataset.value)]))"
        )
        assert shown == {key: value for key, value in node["metrics"].items() if value is not None}
    tab.page.locator("[data-node].in-memory-fallback").click()
    assert tab.inspector.locator(".place pre").text_content() == (
        'orders.unique(\n    "o_custkey",\n    keep="last",\n    maintain_order=True,\n)'
    )

    # The link that is followed is redrawn, and the keys must still work.
    tab.inspector.locator(".node-link").first.click()
    tab.page.keyboard.press("ArrowRight")
    expect(tab.position).to_contain_text("Phase 1 ")


def test_tables_sort_by_value_and_follow_the_phase(tab):
    recording = tab.recording()
    tab.show_table("Nodes")
    rows = sorted(node["metrics"]["rows_out"] for node in recording["nodes"])
    for expected in (rows[::-1], rows):
        tab.button("Rows out").click()
        assert tab.column("Rows out") == [f"{number:,}" for number in expected]

    tab.show_table("Pipes")
    assert tab.column("Rows") == [f"{pipe['rows']:,}" for pipe in recording["pipes"]]
    tab.button("This phase").click()
    for phase in recording["phases"]:
        ids = tab.column("Id")
        assert tab.column("Receive") == [phase["ports"][id]["recv"] for id in ids]
        assert tab.column("Rows") == [f"{phase['flows'].get(id, {'rows': 0})['rows']:,}" for id in ids]
        tab.page.keyboard.press("ArrowRight")


def test_the_result_and_the_downloads(tab):
    tab.show_table("Result")
    segments = ["AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"]
    assert sorted(tab.column("c_mktsegment String")) == segments
    assert len(pygraphviz.AGraph(string=tab.download("DOT"))) == len(tab.recording()["nodes"])
    assert "equi-join" in "".join(ElementTree.fromstring(tab.download("SVG")).itertext())


@pytest.mark.parametrize(("width", "height"), [(1440, 900), (1280, 720)])
def test_a_tall_plan_stays_legible_with_its_running_part_in_view(tab, width, height):
    tab.page.set_viewport_size({"width": width, "height": height})
    tab.pick("tpch/q21")
    tab.step_to(1)
    canvas = tab.canvas.bounding_box()
    assert inside(canvas, {"x": 0, "y": 0, "width": width, "height": height})
    titles = tab.page.locator("[data-node] .kind")
    assert titles.first.bounding_box()["height"] > 12.5
    assert tab.clipped_titles() == []
    expect(tab.page.get_by_label("Legend")).to_be_in_viewport(ratio=0.99)
    for phase in tab.recording()["phases"][:-1]:
        assert any(inside(tab.node(id).bounding_box(), canvas) for id in phase["blockers"])
        assert tab.page.locator(".sentence").evaluate("text => text.scrollHeight <= text.clientHeight")
        tab.button("Next phase").click()


def test_five_joins_fit_a_small_projector_and_a_large_one_gets_larger_type(tab):
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    tab.pick("tpch/q05")
    tab.step_to(1)
    if tab.page.get_by_role("tabpanel").is_visible():
        tab.button("Open or close the tabs").click()
    for node in tab.page.locator("[data-node]").all():
        expect(node).to_be_in_viewport(ratio=0.99)
    tab.page.set_viewport_size({"width": 1920, "height": 1080})
    expect(tab.editor.locator(".ace_editor")).to_have_css("font-size", "14px")


def test_colour_is_never_the_only_sign_of_a_nodes_style(tab):
    sign = "kind => { const { content, backgroundImage } = getComputedStyle(kind, '::before'); "
    sign += "return content === 'none' ? 'none' : backgroundImage.match(/\\d+%/)[0] }"
    for style, filled in {"generic": "none", "memory-intensive": "50%", "in-memory-fallback": "100%"}.items():
        assert tab.page.locator(f"[data-node].{style} .kind").first.evaluate(sign) == filled


def test_zoom_pan_and_fit(tab):
    tab.pick("tpch/q21")
    tab.step_to(1)
    node = tab.page.locator("[data-node].running").first
    opened = node.bounding_box()
    tab.button("Zoom in").click()
    zoomed = node.bounding_box()
    assert zoomed["width"] == pytest.approx(opened["width"] * 1.25, abs=1)

    canvas = tab.canvas.bounding_box()
    x, y = canvas["x"] + canvas["width"] / 2, canvas["y"] + canvas["height"] / 2
    tab.page.mouse.move(x, y)
    tab.page.mouse.down()
    tab.page.mouse.move(x, y + 60, steps=4)
    tab.page.mouse.up()
    assert node.bounding_box()["y"] == pytest.approx(zoomed["y"] + 60, abs=1)
    expect(tab.inspector.locator("h2")).to_have_text("Phase 1")

    tab.button("Fit the whole plan").click()
    assert all(inside(each.bounding_box(), canvas) for each in tab.page.locator("[data-node]").all())


def test_what_a_recording_does_not_know_is_shown_as_unknown(tab):
    tab.upload("bare.json", bare(gallery_run("tpch/q03")).model_dump_json())
    tab.wait_for("bare.json")
    expect(tab.inspector).to_contain_text("holds no times of nodes")
    tab.step_to(1)
    expect(tab.page.locator(".sentence")).to_contain_text("Inferred")
    tab.page.locator("[data-node].running").first.click()
    assert set(tab.inspector.locator("[data-metric]").all_text_contents()) == {"unknown"}
    tab.show_table("Pipes")
    assert set(tab.column("Rows")) == {"unknown"}
    assert set(tab.page.locator("[data-pipe] text").all_text_contents()) == {""}
    assert not re.search(r"NaN|undefined|null", tab.page.locator(".planscope").text_content())
