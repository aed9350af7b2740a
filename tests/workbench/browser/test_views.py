"""Each view, in the one HTML file and with the network off."""

import re
from itertools import combinations

import pytest
from playwright.sync_api import expect

import morselflow as pl
import planscope
from planscope.analysis.findings import findings_of
from planscope.recording.redaction import redacted
from planscope.render.html.notebook import notebook_frame
from tests.workbench.browser.driving import IDS, PORTS
from tests.workbench.runs import (
    AWKWARD_QUERY,
    AWKWARD_SHOWN,
    FAILING_QUERY,
    bare,
    gallery_run,
    run_text,
    spilling_run,
    wide_query,
)
from tests.workbench.waiting import until

TABS = ["Findings", "Memory", "Timeline", "Nodes", "Pipes", "Source", "Optimizer"]


@pytest.fixture
def q03():
    return gallery_run("tpch/q03")


def test_the_memory_tab_draws_the_limit_and_what_went_to_disk(opened, q03):
    recording = spilling_run()
    tab = opened(recording)
    tab.show_table("Memory")
    expect(tab.page.locator("[data-limit]")).to_have_attribute("data-limit", "2000000")
    drawn = [layer.get_attribute("data-spilled") for layer in tab.page.locator("[data-spilled]").all()]
    assert sorted(drawn) == sorted(node.id for node in recording.nodes if node.metrics.spilled_bytes)
    expect(tab.page.locator("[data-disk] li")).to_have_count(len(drawn))

    tab = opened(q03)
    tab.show_table("Memory")
    tab.page.locator("[data-held]").first.wait_for()
    expect(tab.page.locator("[data-limit], [data-disk]")).to_have_count(0)


def id_of(recording, subject):
    return next(node.id for node in recording.nodes if (node.subject or "").startswith(subject))


def having(tab, selector):
    return tab.page.locator(f"[data-node]{selector}").evaluate_all(IDS)


def test_a_waiting_node_or_pipe_lights_the_chain_to_its_cause(opened, q03):
    tab = opened(q03)
    tab.step_to(1)
    scan, upper, lower = (id_of(q03, subject) for subject in ("lineitem", "o_orderkey =", "c_custkey"))
    tab.node(scan).click()
    why = tab.inspector.locator("[data-why]")
    expect(why).to_contain_text("It has rows ready, and waits for the join on c_custkey, which is sampling")
    assert (set(having(tab, ".in-chain")), having(tab, ".cause")) == ({upper, lower}, [lower])
    expect(tab.page.locator("[data-pipe].in-chain")).to_have_count(2)

    tab.page.locator(f'[data-pipe="{q03.pipes[-1].id}"] .port').first.click()
    expect(why).to_contain_text("The sink gets no rows from this pipe, and waits for the join on c_custkey")
    expect(tab.page.locator("[data-pipe].chosen title")).to_contain_text("The sender is blocked")
    tab.page.keyboard.press("End")
    expect(why).to_have_count(0)
    assert having(tab, ".in-chain") == []


def test_the_finer_steps_replay_a_fixpoint_and_lead_to_its_phase(opened, q03):
    tab = opened(q03)
    tab.step_to(2)
    tab.button("Updates").click()
    before, phase = q03.model_dump()["phases"][:2]
    ports, senders = before["ports"], {pipe.id: pipe.sender for pipe in q03.pipes}
    for number, update in enumerate(phase["updates"], start=1):
        expect(tab.position).to_have_text(f"Update {number} of {len(phase['updates'])}")
        for pipe, state in update["changes"].items():
            ports[pipe]["send" if senders[pipe] == update["node"] else "recv"] = state
        assert tab.page.locator("[data-pipe]").evaluate_all(PORTS) == ports
        assert having(tab, ".running") == [update["node"]]
        tab.page.keyboard.press("ArrowRight")
    expect(tab.position).to_contain_text("Phase 2 ")
    assert ports == phase["ports"]


def test_memory_names_the_peak_and_its_holder(opened):
    recording = gallery_run("examples/three_colours")
    tab = opened(recording)
    tab.show_table("Memory")
    peak = max((sample.by_node for sample in recording.memory), key=lambda held: sum(held.values()))
    expect(tab.page.locator("[data-peak]")).to_have_attribute("data-peak", str(sum(peak.values())))
    expect(tab.page.locator(".band")).to_have_count(len(recording.phases) - 1)
    expect(tab.page.locator(".key")).to_contain_text("Unattributed")
    tab.page.locator(".key .node-link").first.click()
    holder = max(peak, key=peak.get)
    assert having(tab, '[aria-pressed="true"]') == [holder]
    expect(tab.page.locator(".chart .chosen")).to_have_attribute("data-held", holder)


def test_a_peak_that_lacks_the_process_s_figure_leaves_the_chart_whole(opened, q03):
    recording = q03.model_copy(deep=True)
    most = max(sample.held for sample in recording.memory)
    for sample in recording.memory:
        sample.rss = None if sample.held == most else sample.rss
    tab = opened(recording)
    tab.show_table("Memory")
    expect(tab.page.locator(".key li").first).to_contain_text("unknown")
    line, band = (
        tab.page.locator(f".chart .{part}").get_attribute("points") for part in ("resident", "rest")
    )
    assert band.startswith(line)
    assert re.search("held [\\d.]+\N{NO-BREAK SPACE}.?B", tab.page.locator("[data-peak]").text_content())


def test_a_long_sentence_is_whole_and_the_plan_does_not_jump(opened):
    tab = opened(gallery_run("tpch/q21"))
    tab.page.set_viewport_size({"width": 700, "height": 720})
    tab.step_to(1)
    tops, sentence = set(), tab.page.locator(".sentence")
    for _ in gallery_run("tpch/q21").phases:
        assert sentence.evaluate("text => text.scrollHeight <= text.clientHeight")
        tops.add(tab.canvas.bounding_box()["y"])
        tab.page.keyboard.press("ArrowRight")
    assert len(tops) == 1 and sentence.bounding_box()["height"] >= 60


def test_a_run_that_has_left_the_page_stops_playing(opened, q03):
    tab = opened(q03)
    tab.page.clock.install()
    tab.page.evaluate("document.querySelector('.play').click(); document.querySelector('.run').remove()")
    tab.page.clock.run_for(5_000)
    assert tab.page.evaluate("location.search") == ""


def test_the_timeline_draws_all_work_and_narrows_to_a_phase(opened, q03):
    tab = opened(q03)
    tab.show_table("Timeline")

    def expect_bars(number):
        counted = "[...document.querySelectorAll('[data-work]')].reduce((n, e) => n + +e.dataset.work, 0)"
        until(lambda: tab.page.evaluate(counted))
        assert tab.page.evaluate(counted) == number

    calls = sum(len(phase.updates) for phase in q03.phases)
    expect_bars(calls + len(q03.spans))
    assert len(tab.column("CPU")) == len(tab.column("Output wait")) == len(q03.nodes)
    tab.button("This phase").click()
    early = [span for span in q03.spans if span.start_ns < q03.phases[0].end_ns]
    expect_bars(len(q03.phases[0].updates) + len(early))


def test_colour_and_pipe_width_follow_the_figures(opened, q03):
    tab = opened(q03)
    for name, key in (("Time", "busy_ns"), ("Rows", "rows_out"), ("Memory", "peak_bytes")):
        tab.page.get_by_label("Colour by").get_by_text(name).click()
        heats = tab.page.locator("[data-node]").evaluate_all(
            "all => all.map(n => +n.style.getPropertyValue('--heat'))"
        )
        figures = [getattr(node.metrics, key) for node in q03.nodes]
        assert heats == pytest.approx([figure / max(figures) for figure in figures])
    tab.button("Last phase").click()
    widths = tab.page.locator("[data-pipe] .line").evaluate_all(
        "all => all.map(l => parseFloat(getComputedStyle(l).strokeWidth))"
    )
    by_rows = [width for _, width in sorted(zip((pipe.rows for pipe in q03.pipes), widths, strict=True))]
    assert by_rows == sorted(by_rows) and by_rows[-1] > 2 * by_rows[0]


def test_a_subtree_folds_and_a_search_opens_it(opened, q03):
    tab = opened(q03)
    join = tab.node(id_of(q03, "o_orderkey ="))
    join.dblclick()
    expect(join).to_contain_text("+4 folded")
    assert len(having(tab, ":visible")) == len(q03.nodes) - 4
    tab.page.get_by_role("searchbox").fill("building")
    assert having(tab, ".marked:visible") == [join.get_attribute("data-node")]
    tab.page.keyboard.press("Enter")
    assert having(tab, '[aria-pressed="true"]:visible') == [id_of(q03, "customer")]


def test_folding_around_shared_nodes_leaves_no_overlap(opened):
    recording = gallery_run("tpch/q21")
    tab = opened(recording)
    boxes = "all => all.map(n => [n.offsetLeft, n.offsetTop, n.offsetWidth])"
    for node in (node for node in recording.nodes if node.kind.endswith("join")):
        tab.node(node.id).dispatch_event("dblclick")
        shown = tab.page.locator("[data-node]:visible").evaluate_all(boxes)
        assert all(
            abs(a[1] - b[1]) > 54 or a[0] + a[2] <= b[0] or b[0] + b[2] <= a[0]
            for a, b in combinations(shown, 2)
        )
    assert len(shown) < len(recording.nodes) / 2


def test_a_large_plan_opens_with_only_its_cheap_chains_folded(opened):
    recording = planscope.record(wide_query(branches=8, steps=5))
    for node in recording.nodes:
        node.metrics.busy_ns = 1000
    red, slow, flagged = [node for node in recording.nodes if node.kind == "with-columns"][2::5][:3]
    red.style, slow.metrics.busy_ns, flagged.traits.python = "in-memory-fallback", 10_000, ["map_elements(f)"]
    assert flagged.id in {finding.node for finding in findings_of(recording)}
    tab = opened(recording)
    expect(tab.page.locator("[data-node]", has_text="5 nodes")).to_have_count(5)
    assert {red.id, slow.id, flagged.id} <= set(having(tab, ":visible:not(.folded)"))
    tab.button("Fold chains").click()
    assert len(having(tab, ":visible")) == len(recording.nodes) > 60
    tab.show_table("Nodes")
    tab.button(f"Show all {len(recording.nodes)} rows").click()
    assert tab.column("Id") == [node.id for node in recording.nodes]


def test_nodes_and_lines_mark_each_other(opened, q03):
    tab = opened(q03)
    tab.show_table("Source")
    tab.node(id_of(q03, "customer")).click()
    expect(tab.page.locator(".source .chosen code")).to_contain_text(["scan_parquet", "BUILDING"])
    tab.page.locator(".source button.code", has_text="l_shipdate").click()
    assert having(tab, ".marked") == [id_of(q03, "lineitem")]


def test_the_optimizer_marks_each_rules_change(opened, q03):
    tab = opened(q03)
    tab.show_table("Optimizer")
    tab.page.get_by_role("button", name="top_k").click()
    expect(tab.page.locator(".logical .removed")).to_contain_text(["SLICE", "SORT"])
    expect(tab.page.locator(".logical .added")).to_contain_text(["k: 10"])
    expect(tab.page.get_by_role("checkbox")).to_have_count(0)


def test_findings_are_listed_and_flag_their_nodes(opened):
    recording = gallery_run("examples/three_colours")
    [finding] = findings_of(recording)
    tab = opened(recording)
    assert having(tab, ":has(.flag)") == [finding.node]
    tab.show_table("Findings")
    for text in (finding.title, finding.evidence, finding.advice, f"line {finding.source.line}"):
        expect(tab.page.locator("[data-finding]")).to_contain_text(text)


def test_a_failed_run_opens_on_its_node(opened):
    recording = run_text(FAILING_QUERY)
    tab = opened(recording)
    expect(tab.failure).to_contain_text("two")
    assert having(tab, '.failed[aria-pressed="true"]') == [recording.outcome.node]
    assert "unknown" not in every_view(tab)["Timeline"]
    tab.button("Close").click()
    expect(tab.inspector.locator("dl")).to_contain_text(re.compile(r"Running until it stopped\d"))


def test_the_keyboard_alone_reaches_everything(opened, q03):
    tab = opened(q03)
    keys = tab.page.keyboard

    def go_to(target):
        for _ in range(80):
            if target.evaluate("element => element.matches(':focus')"):
                return keys.press("Enter")
            keys.press("Tab")
        pytest.fail(f"Tab never reached {target}")

    expect(tab.canvas).to_be_focused()
    keys.press("ArrowRight")
    keys.type("/c_custkey join")
    for key in ("Enter", "Escape", "f"):
        keys.press(key)
    expect(tab.node(id_of(q03, "c_custkey"))).to_contain_text("+2 folded")
    go_to(tab.inspector.locator("button.ends").last)
    expect(tab.inspector.locator("[data-why]")).to_contain_text("waits for the join on c_custkey")
    for name in TABS[1:]:
        go_to(tab.page.get_by_role("tab", name=name))
        expect(tab.page.get_by_role("tabpanel")).to_have_attribute("data-tab", name)
    go_to(tab.button("Updates"))
    keys.press("ArrowRight")
    expect(tab.position).to_contain_text("Update 2 ")


def every_view(tab):
    """The viewer's text with each tab open."""
    texts = {}
    for name in ("Steps", *TABS):
        tab.show_table(name)
        texts[name] = tab.page.locator(".planscope").text_content()
        assert not re.search(r"NaN|undefined|Infinity|\[object", tab.page.locator(".planscope").inner_html())
    return texts


def test_names_stay_text_in_every_view(opened):
    recording = run_text(AWKWARD_QUERY)
    recording.name = recording.nodes[1].source.file = "</title></script><!--$view"
    tab = opened(recording)
    tab.page.locator("[data-node]", has_text="group-by").click()
    every_view(tab)
    expect(tab.page.locator(".logical")).to_contain_text(AWKWARD_SHOWN)
    assert tab.page.title().startswith(recording.name)
    expect(tab.page.locator("img")).to_have_count(0)


def test_every_view_copes_with_a_recording_that_knows_little(opened, q03):
    tab = opened(bare(q03))
    every_view(tab)
    tab.step_to(1)
    tab.page.get_by_label("Colour by").get_by_text("Time").click()
    assert set(tab.page.locator("[data-node] .figure").all_text_contents()) == {"unknown"}
    tab.node(id_of(q03, "lineitem")).click()
    texts = every_view(tab)
    assert "waits for the join" in texts["Nodes"]
    assert "no samples of memory" in texts["Memory"] and "holds no times" in texts["Timeline"]
    expect(tab.button("Updates")).to_be_disabled()


def test_a_redacted_page_has_every_view_and_nothing_private(opened, q03):
    page = redacted(q03).to_html()
    # The join's source, which the page holds, has a state named BUILDING too.
    assert "BUILDING" not in redacted(q03).model_dump_json()
    for private in ('"BUILDING', "1995-03", "q03", "tpch_path", "customer.parquet"):
        assert private in q03.to_html() and private not in page
    texts = every_view(opened(page))
    assert "not recorded" in texts["Source"] and "at their peak" in texts["Memory"]


def test_a_cells_queries_are_chosen_from_a_list(opened, q03):
    small = planscope.record(pl.LazyFrame({"n": [2, 1]}).sort("n"))
    small.wall_ns = 1
    frame = opened(notebook_frame([small, q03])).page.locator("iframe").content_frame
    expect(frame.locator("[data-node]")).to_have_count(len(q03.nodes))
    frame.get_by_label("2 queries").select_option(index=0)
    expect(frame.locator("[data-node]")).to_have_count(len(small.nodes))


def test_two_in_one_notebook_do_not_disturb_each_other(opened, q03):
    tab = opened(f"<input autofocus>{q03._repr_html_()}{q03._repr_html_()}")
    first, second = (frame.content_frame for frame in tab.page.locator("iframe").all())
    for frame in (first, second):
        expect(frame.locator("[data-viewer]")).to_have_attribute("data-step", "overview")
    expect(tab.page.locator("input")).to_be_focused()
    first.locator("[data-node]").first.click()
    tab.page.keyboard.press("ArrowRight")
    expect(first.locator("[data-viewer]")).to_have_attribute("data-step", "1")
    expect(second.locator("[data-viewer]")).to_have_attribute("data-step", "overview")
    expect(second.locator('[data-node][aria-pressed="true"]')).to_have_count(0)


def test_memory_marks_the_part_that_is_inferred(opened):
    recording = gallery_run("examples/three_colours").model_copy(deep=True)
    for sample in recording.memory:
        sample.working = None
    tab = opened(recording)
    tab.show_table("Memory")
    expect(tab.page.locator(".chart [data-held]").first).to_be_attached()
    expect(tab.page.locator(".charted .working")).to_have_count(0)

    peak = max(recording.memory, key=lambda sample: (sample.held, sample.rss or 0))
    peak.working = {max(peak.by_node, key=peak.by_node.get): 500}
    tab = opened(recording)
    tab.show_table("Memory")
    expect(tab.page.locator("[data-peak]")).to_contain_text("500 B is inferred")
    expect(tab.page.locator(".key li", has_text="inferred")).to_contain_text("500 B")
    expect(tab.page.locator(".chart .working")).to_have_count(1)
