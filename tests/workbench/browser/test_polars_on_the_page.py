"""Real Polars on the page: a folder of recordings, its own files, and a run on both engines."""

from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import expect

import planscope
from tests.workbench.browser.driving import SLOW, Tab
from tests.workbench.serving import serving

SAMPLES = Path(__file__).parents[1] / "polars" / "samples"
QUERY = """\
import polars as pl
query = pl.LazyFrame({"n": [3, 1, 2]}).with_columns(place=pl.col("n").rank())
"""


@pytest.fixture(scope="module")
def tab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    frame = pl.LazyFrame({"text": ["1", "two"]})
    planscope.record(frame.group_by("text").len()).save(folder / "0001-first.json")
    with pytest.raises(pl.exceptions.InvalidOperationError) as caught:
        planscope.record(frame.cast(pl.Int8))
    caught.value.recording.save(folder / "0002-second.json")
    (folder / "data.json").write_text("[]")
    with serving("ui", str(folder)) as server:
        tab = Tab(browser, server.url)
        yield tab
        tab.close()


def test_a_folder_lists_its_failure_first_and_leads_to_the_rest(tab):
    listed = tab.page.locator("[data-query]")
    expect(listed).to_have_count(2)
    listed.first.click()
    tab.wait_for("0002-second.json")
    expect(tab.failure).to_contain_text("conversion from `str` to `i8` failed")
    tab.show_table("Compare")
    tab.page.get_by_label("Compare with").select_option(index=1)  # A file that has not been opened.
    expect(tab.page.locator(".totals")).to_contain_text("Outcome ok → error")
    tab.button("← The job").click()
    listed.last.click()
    tab.wait_for("0001-first.json")
    tab.node("n3").click()
    expect(tab.inspector.locator("[data-detail]")).to_have_text("keys: text\nlen = len()")
    expect(tab.inspector.locator("[data-label]")).to_contain_text("_POLARS_TMP")
    expect(tab.inspector.locator('[data-metric="peak_bytes"]')).to_have_text("unknown")


def test_a_plan_is_uploaded_and_then_its_log(tab):
    tab.upload("plan.dot", (SAMPLES / "fallback-1.44.2.dot").read_text())
    tab.wait_for("plan.dot")
    expect(tab.node("n4")).to_contain_text("columnar-function")
    tab.upload("run.log", (SAMPLES / "fallback-1.44.2.log").read_text())
    tab.wait_for("plan.dot with run.log")
    expect(tab.position).to_have_text("2 phases")
    expect(tab.page.get_by_role("note")).to_contain_text("A saved log holds no metrics")


def test_one_click_runs_the_editor_s_text_on_both_engines(tab):
    tab.choose("New query")
    expect(tab.editor.locator(".ace_content")).to_contain_text("o_orderstatus")
    tab.write(QUERY)
    tab.button("Both engines").click()
    panes = [tab.page.locator(f'[data-engine="{engine}"]') for engine in ("morselflow", "polars")]
    for pane, engine in zip(panes, ("morselflow", "Polars"), strict=True):
        expect(pane.locator("header .figures")).to_contain_text(engine, timeout=SLOW)
        expect(pane.locator("[data-node]", has_text="columnar-function")).to_be_visible()
    left, right = (pane.locator("[data-viewer]").bounding_box() for pane in panes)
    assert left["x"] + left["width"] <= right["x"] and min(left["height"], right["height"]) > 400
    tab.button("Polars").click()
    expect(panes[0]).to_be_hidden()
    expect(panes[1].locator("[data-inspector]")).to_be_visible()
    expect(tab.page.locator(".pair-bar")).to_contain_text("morselflow → Polars")
    tab.show_table("Compare")
    expect(tab.page.get_by_label("Compare with").locator("option")).to_have_count(1)
