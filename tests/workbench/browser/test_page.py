"""Writing, opening and running queries."""

import json
from contextlib import closing

import psutil
import pytest
from playwright.sync_api import expect

import planscope_gallery
from tests.workbench.browser.driving import SLOW, Tab, inside
from tests.workbench.runs import AWKWARD_QUERY, AWKWARD_SHOWN, FAILING_QUERY, gallery_run
from tests.workbench.serving import serving
from tests.workbench.waiting import has_ended, until

START = 'import morselflow as pl\nframe = pl.LazyFrame({"price": [1], "name": ["a"]})\n'


@pytest.fixture
def tab(browser, server):
    with closing(Tab(browser, server.url)) as tab:
        tab.wait_for("examples/three_colours")
        yield tab


def leaving_a_mark(path):
    return f"{START}open({str(path)!r}, 'w').close()\nquery = frame\n"


def test_the_page_opens_on_a_finished_run_in_three_colours(tab):
    assert "token" not in tab.page.url
    expect(tab.canvas).to_have_attribute("data-step", "overview")
    expect(tab.page.get_by_label("Legend")).to_contain_text("In-memory fallback")
    assert tab.clipped_titles() == []
    tab.page.keyboard.press("End")
    expect(tab.position).to_have_text("End")
    fills = tab.page.locator("[data-node]").evaluate_all(
        "all => all.map(n => getComputedStyle(n).backgroundColor)"
    )
    assert len(set(fills)) == 3
    assert all(
        inside(node.bounding_box(), tab.canvas.bounding_box())
        for node in tab.page.locator("[data-node]").all()
    )


def test_the_viewers_code_is_not_sent_again_with_each_run(tab):
    received = []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", received.append))
    tab.page.reload()
    tab.wait_for("examples/three_colours")
    assert any(b"planscope_viewer" in frame for frame in received)
    assert not any(b"export function createViewer" in frame for frame in received)


def test_a_mistake_gives_one_message_and_the_text_survives(tab):
    for line, cause in [
        ('query = frame.select("prise")', '"prise"'),
        ('query = frame.select(pl.col("name") * 2)', "String"),
        ('query = pl.scan_parquet("gone.parquet")', "gone.parquet"),
        ("query = = 1", "SyntaxError"),
    ]:
        tab.write(START + line)
        tab.run()
        expect(tab.failure).to_contain_text(f"line 3: {line}")
        assert cause in tab.failure.text_content().splitlines()[0]
        expect(tab.editor.locator(".failed")).to_have_count(1)
        assert tab.editor_text() == START + line

    tab.write(START + "query = frame")
    tab.page.keyboard.press("ControlOrMeta+Enter")
    expect(tab.page.get_by_role("tab", name="Result 1 row")).to_be_visible()
    expect(tab.failure).to_have_count(0)
    assert not any("prise" in url for url in [tab.page.url, *tab.requests] if url.startswith("http"))


def test_a_failed_run_opens_on_the_node_that_failed(tab):
    tab.write(FAILING_QUERY)
    tab.run()
    expect(tab.page.locator("[data-node].failed")).to_contain_text("select")
    expect(tab.inspector).to_contain_text("cast(pl.Int64)")


def test_edits_outlast_a_visit_to_another_query_until_they_are_discarded(tab):
    tab.write("# mine")
    tab.pick("tpch/q06")
    tab.pick("examples/three_colours")
    expect(tab.editor.locator(".ace_content")).to_have_text("# mine")
    tab.button("Discard edits").click()
    expect(tab.editor.locator(".ace_content")).to_contain_text("Three colours")
    assert tab.editor_text() == planscope_gallery.source("examples/three_colours")


def test_settings_apply_to_the_next_run(tab):
    tab.page.get_by_role("button", name="Settings").click()
    tab.page.get_by_role("radio", name="0.01").click()
    for label, value in (("Threads", "1"), ("Morsel size, in rows", "500")):
        tab.page.get_by_label(label, exact=True).fill(value)
        tab.page.keyboard.press("Enter")
    tab.page.keyboard.press("Escape")
    tab.run()
    header = tab.page.locator(".planscope header")
    expect(header).to_contain_text("scale 0.01 · 1 thread · morsels of 500 rows", timeout=SLOW)


def check_that_it_waits_for_run(tab, mark):
    expect(tab.page.get_by_text("Nothing has run yet")).to_be_visible(timeout=SLOW)
    # A worker takes its queries in order, so the file's would have started before this one ends.
    tab.pick("examples/own_data")
    tab.choose("theirs.py")
    expect(tab.editor.locator(".ace_content")).to_contain_text("query = frame")
    assert not mark.exists()
    tab.run()
    tab.wait_for("theirs.py")
    assert mark.exists()


def test_an_opened_query_runs_only_when_told(tab, tmp_path):
    mark = tmp_path / "ran"
    tab.upload("theirs.py", "\ufeff" + leaving_a_mark(mark).replace("\n", "\r\n"))
    check_that_it_waits_for_run(tab, mark)


def test_a_query_named_at_launch_runs_only_when_told(browser, tmp_path):
    mark = tmp_path / "ran"
    (tmp_path / "theirs.py").write_text(leaving_a_mark(mark))
    with serving("ui", tmp_path / "theirs.py") as server, closing(Tab(browser, server.url)) as tab:
        check_that_it_waits_for_run(tab, mark)

        (worker,) = psutil.Process(server.pid).children()
        tab.page.close()
        until(lambda: has_ended(worker.pid))


def test_a_recording_named_at_launch_is_shown(browser, tmp_path):
    recording = gallery_run("tpch/q05")
    recording.save(tmp_path / "run.json")
    with serving("ui", tmp_path / "run.json") as server, closing(Tab(browser, server.url)) as tab:
        tab.wait_for("tpch/q05")
        assert tab.recording() == recording.model_dump(mode="json")
        assert tab.page.locator(".planscope").bounding_box()["width"] == tab.page.viewport_size["width"]
        assert json.loads(tab.download("Recording")) == json.loads((tmp_path / "run.json").read_text())


def test_a_bad_file_is_refused_and_the_run_stays(tab):
    tab.upload("**cut** <b>.json", gallery_run("tpch/q06").model_dump_json()[:500])
    expect(tab.page.get_by_text("**cut** <b>.json is cut off")).to_be_visible()
    expect(tab.title).to_have_text("examples/three_colours")


def test_names_values_and_file_names_stay_text(tab):
    name = "<img src=x onerror=alert(1)> **b** :red[c].py"
    tab.upload(name, AWKWARD_QUERY)
    expect(tab.page.get_by_text("Nothing has run yet")).to_be_visible()
    tab.run()
    tab.wait_for(name)
    tab.show_table("Result")
    assert tab.column(f"{AWKWARD_SHOWN} String") == [AWKWARD_SHOWN]
    tab.page.locator("[data-node]", has_text="group-by").click()
    expect(tab.inspector).to_contain_text("<img src=x onerror=alert(1)></script>")
    expect(tab.page.get_by_role("combobox", name="Query")).to_have_value(name)
    expect(tab.page.locator("img[src=x]")).to_have_count(0)


def test_the_page_outlives_a_cancelled_query_and_a_crash(tab):
    tab.write("while True: pass")
    tab.run()
    tab.button("Cancel").click()
    expect(tab.failure).to_contain_text("was cancelled")
    tab.write("import os; os.kill(os.getpid(), 9)")
    tab.run()
    expect(tab.failure).to_contain_text("ended by signal 9", timeout=SLOW)
    tab.pick("tpch/q06")
    expect(tab.canvas).to_be_visible()


@pytest.mark.skipif(not psutil.LINUX, reason="it counts the worker's reports by the bytes written")
def test_a_worker_that_is_killed_leaves_the_node_that_was_at_work(tab, tmp_path):
    mark = tmp_path / "pid"
    tab.write(
        f"{START}import os, time\n"
        f"def stuck(frame):\n    open({str(mark)!r}, 'w').write(str(os.getpid()))\n    time.sleep(600)\n"
        "query = frame.map_batches(stuck)"
    )
    tab.run()
    until(lambda: mark.exists() and mark.read_text())
    worker = psutil.Process(int(mark.read_text()))
    # The first report may have been put together before the function was called.
    for _ in range(3):
        written = worker.io_counters().write_chars
        until(lambda written=written: worker.io_counters().write_chars > written)
    worker.kill()
    expect(tab.failure).to_contain_text("ended by signal 9")
    expect(tab.page.locator('[data-node].failed[aria-pressed="true"]')).to_contain_text("last seen")


def test_the_optimizers_choices_can_be_changed_and_the_runs_compared(tab):
    tab.pick("tpch/q03")
    tab.show_table("Optimizer")
    badges = tab.page.locator(".planscope header .badge")
    tab.page.get_by_label("Build side of the join on c_custkey").select_option("right")
    expect(badges).to_have_text(["1 side forced"])
    assert (
        next(n for n in tab.recording()["nodes"] if n["kind"] == "equi-join")["facts"]["build side"]
        == "right"
    )
    tab.page.get_by_label("Use top_k").click()
    expect(badges).to_have_text(["1 rule off"])
    expect(tab.page.locator(".rules [aria-pressed=true]")).to_have_text("top_koff")
    expect(tab.page.locator(".logical .added, .logical .removed")).to_have_count(0)

    tab.show_table("Compare")
    expect(tab.page.locator('[data-change="removed"]')).to_contain_text(["top-k"])
    expect(tab.page.locator('[data-change="added"]')).to_contain_text(["sort", "slice"])
    tab.page.get_by_label("Compare with").select_option(index=1)
    expect(tab.page.locator(".totals")).to_contain_text("Result rows 5 → 10")


def test_the_editor_and_the_plan_mark_each_other_and_the_download_holds_no_rows(tab):
    tab.editor.get_by_text("group_by").click(force=True)
    expect(tab.page.locator("[data-node].marked")).to_contain_text(["group-by"])
    tab.page.locator("[data-node]", has_text="equi-join").click()
    mark, line = tab.editor.locator(".chosen"), tab.editor.locator(".ace_line", has_text=".join(")
    assert mark.bounding_box()["y"] == pytest.approx(line.bounding_box()["y"], abs=2)

    page = tab.download("HTML")
    assert "FURNITURE" not in page and "last listed" not in page
    tab.page.set_content(page)
    expect(tab.page).to_have_title("examples/three_colours · planscope")
    expect(tab.canvas).to_have_attribute("data-step", "overview")
