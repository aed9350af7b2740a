"""Apply on a finding, its verdict, and Undo."""

from contextlib import closing

from playwright.sync_api import expect

from tests.workbench.browser.driving import SLOW, Tab
from tests.workbench.waiting import until

QUERY = """\
import morselflow as pl

rows = pl.LazyFrame({"n": range(40_000)}).with_columns(k=pl.col("n") % 7, x=pl.col("n") * 37 % 101)
query = (
    rows.sort("x", maintain_order=True)  # größte zuletzt
    .tail(5)
)
"""


def test_a_fix_is_applied_proven_and_undone(browser, server):
    with closing(Tab(browser, server.url)) as tab:
        tab.choose("New query")
        tab.write(QUERY)
        tab.run()
        expect(tab.page.get_by_role("tab", name="Findings")).to_contain_text("1", timeout=SLOW)
        tab.show_table("Findings")
        finding = tab.page.locator("[data-finding=full-sort]")

        finding.get_by_role("button", name="Apply").click()
        until(lambda: ".head(5)" in tab.editor_text())
        assert "# größte zuletzt" in tab.editor_text()
        verdict = finding.locator("[data-verdict=same]")
        expect(verdict).to_contain_text("The result is the same.", timeout=SLOW)
        for words in ("Time: ", "Peak memory: ", "(noise "):
            expect(verdict).to_contain_text(words)

        finding.get_by_role("button", name="Undo").click()
        until(lambda: tab.editor_text() == QUERY)
        expect(finding.get_by_role("button", name="Apply")).to_be_enabled()

        tab.write(QUERY + "# more")
        expect(finding.get_by_role("button", name="Apply")).to_be_disabled()
