"""Tracing rows and comparing results on the page."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.workbench.browser.driving import SLOW, Tab
from tests.workbench.serving import serving

SALES = """\
import morselflow as pl

orders = pl.LazyFrame({"id": [1, 2, 3, 4, 5], "customer": [7, 8, 9, 8, None], "amount": [10, 20, 30, 5, 40]})
customers = pl.LazyFrame({"customer": [7, 8, 9, 8], "site": ["north", "south", "south", "south"]})
query = (
    orders.filter(pl.col("amount") > 5)
    .join(customers, on="customer")
    .group_by("site")
    .agg(pl.col("amount").sum())
)
"""


@pytest.fixture(scope="module")
def sales_server(tmp_path_factory):
    file = tmp_path_factory.mktemp("sales") / "sales.py"
    file.write_text(SALES)
    with serving("ui", str(file)) as server:
        yield server


@pytest.fixture
def tab(browser, sales_server):
    with closing(Tab(browser, sales_server.url)) as tab:
        tab.run()
        tab.wait_for("sales.py")
        yield tab


def rows_on_show(tab):
    return tab.page.locator(".card-rows tbody tr")


def test_clicks_lead_from_a_wrong_total_to_the_duplicate_key(tab):
    panel = tab.page.get_by_role("tabpanel")
    tab.show_table("Result")

    panel.get_by_role("cell", name="70").click()

    expect(panel).to_contain_text("1 of 2 rows from the left met several rows on the right")
    expect(tab.page.locator("[data-node].to-blame .traced-rows")).to_have_text("3 rows")
    assert tab.page.locator("[data-pipe].traced").count() == tab.page.locator("[data-pipe]").count()
    tab.button("Follow one of them").click()
    expect(panel).to_contain_text("One row that the join repeated")
    expect(panel.get_by_role("button", name="sales.py:4")).to_have_attribute("aria-pressed", "true")
    expect(rows_on_show(tab)).to_have_text(["28south", "48south"])

    tab.button("Why is a row missing?").click()
    panel.get_by_role("cell", name="40").click()
    expect(panel).to_contain_text("sales.py:7 dropped the row: The key customer is null")
    panel.get_by_label("Condition").fill('pl.col("idd") == 4')
    tab.button("Trace").click()
    expect(panel.get_by_role("alert")).to_contain_text('Did you mean "id"')
    tab.button("Clear").click()
    expect(tab.page.locator(".traced")).to_have_count(0)


def test_the_compare_tab_says_whether_the_result_changed_and_shows_the_rows(tab):
    panel = tab.page.get_by_role("tabpanel")
    tab.write(SALES.replace(".join(customers,", ".join(customers.unique(),"))
    tab.run()
    tab.show_table("Compare")

    expect(panel).to_contain_text("Result: different (other values in amount)")
    tab.button("Compare the rows").click()
    expect(panel).to_contain_text("1 row changed, by site: amount in 1.")
    expect(rows_on_show(tab)).to_have_text(["south7050"])
    tab.run()
    expect(panel).to_contain_text("Result: the same")


def test_the_step_at_which_engines_part_is_found(tab):
    tab.write("""\
import polars as pl

def asker(column):
    import threading
    return pl.Series([threading.current_thread().name.startswith("morselflow")] * len(column))

rows = pl.LazyFrame({"n": [1, 2, 3]}).filter(pl.col("n") > 1)
query = rows.with_columns(ours=pl.col("n").map_batches(asker, pl.Boolean, is_elementwise=True)).sort("n")
""")
    tab.button("Both engines").click()
    expect(tab.page.locator(".pair-bar")).to_contain_text("different", timeout=SLOW)
    tab.button("Polars").click()
    tab.show_table("Compare")
    tab.button("Find where the engines part").click()
    expect(tab.page.get_by_role("tabpanel")).to_contain_text("first disagree at with_columns", timeout=SLOW)
