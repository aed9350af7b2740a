"""Debugging a query on the page, and replaying its morsels."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

import morselflow as pl
import planscope
from tests.workbench.browser.driving import SLOW, Tab
from tests.workbench.runs import ENDLESS_QUERY, SPILLING_QUERY
from tests.workbench.waiting import has_ended, until

SALES = """\
import morselflow as pl
sales = pl.LazyFrame({"item": ["pear", "<b>plum</b>", "fig"], "price": [1.5, -0.25, 2.0]})
query = sales.with_columns(twice=pl.col("price") * 2).sort("item")
"""


@pytest.fixture(scope="module")
def tab(browser, server):
    """Shared, since a tab takes seconds to start its worker."""
    with closing(Tab(browser, server.url)) as tab:
        tab.wait_for("examples/three_colours")
        yield tab


def debug(tab, text):
    tab.write(text)
    tab.editor.get_by_role("button", name="Debug").click()
    expect(tab.page.locator("[data-stop=start]")).to_be_visible(timeout=SLOW)


def break_on(tab, condition):
    tab.page.get_by_label("Condition").fill(condition)
    tab.page.keyboard.press("Enter")
    expect(tab.page.locator("[data-breakpoints]")).to_contain_text(condition)


def test_a_polars_query_is_debugged_on_morselflow(tab):
    stop, panel = tab.page.locator("[data-stop]"), tab.page.get_by_role("tabpanel")
    debug(tab, SALES.replace("morselflow", "polars").replace("* 2", "* 2, band=pl.col('price').cut([1])"))
    break_on(tab, 'pl.col("price").erf() < 0')
    tab.button("Resume").click()
    expect(stop).to_contain_text("1 row matches")
    expect(panel.locator("[data-rows] td")).to_have_text(["<b>plum</b>", "-0.25"])

    tab.show_table("Breakpoints")
    tab.button("Remove the breakpoint").click()
    tab.button("Resume").click()
    expect(stop).to_have_count(0, timeout=SLOW)
    expect(tab.page.get_by_text("figures, for a Polars").first).to_be_visible(timeout=SLOW)


def test_a_row_breakpoint_is_reached_and_read_and_the_query_goes_on(tab):
    stop, panel = tab.page.locator("[data-stop]"), tab.page.get_by_role("tabpanel")
    debug(tab, SALES)
    break_on(tab, 'pl.col("prise") < 0')
    expect(panel.get_by_role("alert")).to_contain_text('Did you mean "price"?')
    break_on(tab, 'pl.col("price") < 0')
    expect(panel.get_by_role("alert")).to_have_count(0)

    tab.button("Resume").click()
    expect(stop).to_contain_text("1 row matches")
    expect(stop).to_contain_text("pipe p1")
    expect(panel.locator("[data-rows] td")).to_have_text(["<b>plum</b>", "-0.25"])
    expect(tab.page.locator("[data-morsel]")).to_have_text(["0"])
    panel.locator("[data-queued]").get_by_role("button", name="0").click()
    expect(panel.locator("[data-rows] tbody tr")).to_have_count(3)

    tab.show_table("Breakpoints")
    tab.button("Remove the breakpoint").click()
    expect(panel).to_contain_text("No breakpoint is set")
    tab.button("Step one morsel").click()
    expect(stop).to_contain_text("Morsel 0 (3 rows) entered pipe p2")
    expect(panel.locator("[data-rows]")).to_contain_text("-0.5")
    tab.button("Step one phase").click()
    expect(stop).to_have_text("Phase 2 is about to start.")
    tab.page.locator("[data-node]", has_text="sort").click()
    expect(tab.inspector.locator("[data-holds]")).to_contain_text("has taken 3 rows")

    tab.show_table("Breakpoints")
    break_on(tab, 'pl.col("price") > 99')
    tab.button("Resume").click()
    expect(tab.page.get_by_role("tab", name="Result 3 rows")).to_be_visible()
    assert "plum" not in tab.download("Recording")

    debug(tab, SALES)
    expect(tab.page.locator("[data-breakpoints] code")).to_have_text(['pl.col("price") > 99'])


def test_a_running_query_is_followed_without_losing_zoom_or_selection(tab):
    tab.write(ENDLESS_QUERY)
    tab.run()
    expect(tab.button("Pause")).to_be_visible(timeout=SLOW)
    join = tab.page.locator("[data-node]", has_text="cross-join")
    expect(join).to_contain_text("probing")
    join.click()
    tab.button("Zoom in").click()
    width, sent = join.bounding_box()["width"], tab.inspector.locator("[data-metric=rows_out]")
    tab.button("Close").focus()
    for _ in range(2):
        expect(sent).not_to_have_attribute("data-value", sent.get_attribute("data-value"))
    expect(tab.button("Close")).to_be_focused()
    tab.button("Pause").click()
    expect(tab.page.locator("[data-stop=pause]")).to_be_visible()
    tab.button("Cancel").click()
    expect(tab.failure).to_contain_text("was cancelled")
    expect(join).to_have_attribute("aria-pressed", "true")
    assert join.bounding_box()["width"] == pytest.approx(width)


def test_a_failure_shows_its_rows_and_keeps_them_out_of_the_downloads(tab):
    tab.write(SALES.replace("-0.25", "-1e99").replace("* 2", ".cast(pl.Int64)"))
    tab.run()
    expect(tab.page.get_by_role("tabpanel").locator("td")).to_have_text(["<b>plum</b>", "-1e+99"])
    assert "plum" not in tab.download("HTML")


def test_a_tab_that_stands_at_a_spill_shares_nothing_and_leaves_no_worker(browser, server, tab, tmp_path):
    mark = tmp_path / "pid"
    with closing(Tab(browser, server.url)) as other:
        other.wait_for("examples/three_colours")
        other.page.get_by_role("button", name="Settings").click()
        other.page.get_by_role("textbox", name="Memory limit").fill("2MB")
        other.page.keyboard.press("Enter")
        other.page.keyboard.press("Escape")
        debug(other, f"{SPILLING_QUERY}import os; open({str(mark)!r}, 'w').write(str(os.getpid()))")
        expect(other.page.locator("[data-breakpoints]")).to_have_text("No breakpoint is set.")
        other.page.get_by_label("Kind of breakpoint").select_option("spill")
        other.button("Add").click()
        other.button("Resume").click()
        expect(other.page.locator("[data-stop=spill]")).to_contain_text("from the join on id")

        tab.write(SALES)
        tab.run()
        expect(tab.page.get_by_role("tab", name="Result 3 rows")).to_be_visible()
        assert tab.recording()["engine"]["memory_limit"] > 10**8
        pid = int(mark.read_text())
        assert not has_ended(pid)
    until(lambda: has_ended(pid))


def test_the_html_file_replays_the_morsels(browser, tmp_path):
    with pl.Config(threads=1, lanes=1, morsel_rows=2):
        recording = planscope.record(pl.LazyFrame({"n": [11, 12, 13, 14]}), keep_rows=3)
    (tmp_path / "run.html").write_text(recording.to_html(), encoding="utf-8")
    with closing(Tab(browser, (tmp_path / "run.html").as_uri(), offline=True)) as tab:
        chips = tab.page.locator("[data-morsel]")
        expect(tab.page.locator("[data-holds-data]")).to_have_text("Holds data")
        queued = []
        for move in recording.kept.moves:
            tab.button("Next move").click()
            queued = [*queued, str(move.seq)] if move.kind == "sent" else queued[1:]
            expect(chips).to_have_text(queued)
            expect(tab.inspector.locator("td")).to_have_text([["11", "12"], ["13"]][move.seq])
        tab.page.keyboard.press("End")
        tab.button("Animate").click()
        expect(tab.page.locator("[data-move]")).to_contain_text("morsel 1")
        expect(tab.position).to_have_text("End")
