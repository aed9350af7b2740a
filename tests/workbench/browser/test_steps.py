"""The Steps tab, and the button that audits."""

from contextlib import closing

from playwright.sync_api import expect

import morselflow
import planscope
from tests.support.shop import shop_frames
from tests.workbench.browser.driving import SLOW, Tab

QUERY = """\
import morselflow as pl
orders = pl.LazyFrame({"customer": [1, 1, 2, 3, 3, None], "amount": [1, 2, 3, 4, 5, 6]})
customers = pl.LazyFrame({"customer": [1, 2, 3, 3], "segment": ["a", "b", "c", "d"]})
query = orders.join(customers, on="customer").select(pl.col("amount").sum())
"""


def open_steps(tab):
    tab.page.get_by_role("tab", name="Steps").click()
    return tab.page.locator("table.steps")


def test_a_saved_audit_shows_each_side_of_a_join_and_leads_to_its_node(opened):
    tables = shop_frames(morselflow)
    dirty = tables["dirty"].rename({"email": "<b>mail</b>"})
    query = dirty.join(tables["history"], left_on="<b>mail</b>", right_on="email")
    recording = planscope.record(query, audit=True, keep_rows=2)
    [step] = (step for step in recording.steps if step.join)
    [node] = (node for node in recording.nodes if node.kind == "equi-join")
    tab = opened(recording)
    row = open_steps(tab).locator(f"[data-query-step={step.id}]")
    left = row.locator("[data-side=left]")
    expect(left.locator("[data-rows=none]")).to_have_text("15 met none")
    expect(left.locator("[data-rows=several]")).to_have_text(f"{step.join.left.repeated} met several")
    expect(left).to_contain_text("15 would match but for letter case")
    expect(left).to_contain_text("<b>mail</b>")
    expect(tab.button("Audit")).to_have_count(0)
    tab.node(node.id).click()
    expect(row).to_have_class("chosen")
    row.locator(".finding-link").first.click()
    expect(tab.page.locator("[data-finding=join-drops-rows]")).to_be_visible()


def test_one_button_audits_the_run_on_show(browser, server):
    with closing(Tab(browser, server.url)) as tab:
        tab.wait_for("examples/three_colours")
        tab.write(QUERY)
        tab.run()
        tab.wait_for("examples/three_colours (edited)")
        steps = open_steps(tab)
        expect(steps).to_contain_text('join(customers, on="customer")')
        expect(steps).not_to_contain_text("Rows in")
        expect(tab.page.locator(".audit-offer")).to_contain_text("Python functions")
        tab.button("Audit").click()
        expect(steps.locator("[data-side=left] [data-rows=null_key]")).to_have_text(
            "1 null key", timeout=SLOW
        )
        expect(steps).to_contain_text("The join repeats 2 rows")
