"""What is typed outlasts switching, reloading and a dropped connection.

For other seeds, set TYPING_SEEDS, as in `TYPING_SEEDS="2 3 4"`.
"""

import os
import random
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from planscope.app.entries import NEW_QUERY, NEW_SQL
from tests.workbench.browser.driving import SLOW, Tab

SEEDS = [int(seed) for seed in os.environ.get("TYPING_SEEDS", "1").split()]
ORIGINALS = {"Python": NEW_QUERY.text, "SQL": NEW_SQL.text}
PYTHON = 'import morselflow as pl\nquery = pl.scan_csv("sales.csv").select(n=pl.col("amount").sum() + {})'
TEXTS = {"Python": PYTHON, "SQL": "select sum(amount) + {} as n from sales"}

KEEP_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...parts) { super(...parts); sockets.push(this); }
};
"""


@pytest.fixture(scope="module")
def tab(browser, server):
    """It has a table, whose amounts add up to 7."""
    with closing(Tab(browser, server.url, first_script=KEEP_SOCKETS)) as tab:
        tab.choose("New query")
        upload(tab, "sales.csv", "amount\n3\n4\n")
        yield tab


def upload(tab, name, content):
    tab.upload(name, content)
    dialog = tab.page.get_by_role("dialog").filter(has_text="Upload files")
    expect(dialog).to_contain_text(f"uploaded as {name}")
    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_be_hidden()


@contextmanager
def dropped_connection(tab):
    tab.page.context.set_offline(True)
    tab.page.evaluate("sockets.forEach((socket) => socket.close())")
    yield
    tab.page.context.set_offline(False)
    tab.page.wait_for_function("sockets.at(-1).readyState === WebSocket.OPEN")


def switch(tab, language):
    tab.page.get_by_role("radio", name=language).click()


def debug(tab):
    tab.editor.get_by_role("button", name="Debug").click()
    expect(tab.page.locator(".planscope:not(.stale) [data-stop=start]")).to_be_visible(timeout=SLOW)


def expect_result(tab, value):
    expect(tab.page.locator(".planscope[aria-busy=false]")).to_be_visible(timeout=SLOW)
    tab.show_table("Result")
    expect(tab.page.get_by_role("tabpanel").locator("td")).to_have_text([str(value)])


class Typist:
    """Does one thing at a time to the page, and knows what each language's editor should then hold."""

    def __init__(self, tab):
        self.tab, self.language, self.texts, self.typed = tab, "Python", {}, 0
        for _ in ORIGINALS:
            self.switch()
            self.type()

    def type(self):
        self.typed += 1
        self.texts[self.language] = TEXTS[self.language].format(self.typed)
        self.tab.write(self.texts[self.language])

    def type_on(self):
        self.tab.editor.locator("#query .ace_content").click()
        self.tab.page.keyboard.press("ControlOrMeta+End")
        self.tab.page.keyboard.type("  ")
        self.texts[self.language] += "  "

    def switch(self):
        self.language = "SQL" if self.language == "Python" else "Python"
        switch(self.tab, self.language)

    def back_and_forward(self):
        self.tab.page.go_back()
        self.tab.page.go_forward()

    def discard(self):
        self.type_on()
        self.tab.button("Discard edits").click()
        self.texts[self.language] = ORIGINALS[self.language]

    def discard_and_undo(self):
        self.type_on()
        self.tab.button("Discard edits").click()
        self.tab.button("Undo").click()

    def run(self):
        self.tab.run()

    def pause(self):
        self.type()
        debug(self.tab)

    def reload(self):
        self.tab.page.reload()

    def drop_the_connection(self):
        with dropped_connection(self.tab):
            self.type()
            self.run()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_editor_always_holds_what_was_last_typed(tab, seed):
    chance, typist = random.Random(seed), Typist(tab)
    steps = [typist.type, typist.type_on, typist.switch, typist.switch, typist.run] * 2
    steps += [typist.discard, typist.discard_and_undo, typist.pause, typist.back_and_forward]
    steps += [typist.reload, typist.drop_the_connection]
    chance.shuffle(steps)
    for number, step in enumerate(steps):
        step()
        tab.page.wait_for_timeout(chance.choice([0, 0, 0, 50, 600]))
        assert tab.editor_text() == typist.texts[typist.language], (number, step.__name__)

    for _ in ORIGINALS:
        typist.switch()
        assert tab.editor_text() == typist.texts[typist.language]
        typist.type()
        tab.run()
        expect_result(tab, 7 + typist.typed)


def test_a_paused_run_outlasts_a_drop_a_pick_and_a_reload_with_its_breakpoints(tab):
    switch(tab, "Python")
    tab.write(PYTHON.format(0))
    debug(tab)
    tab.page.get_by_label("Condition").fill('pl.col("amount") > 99')
    tab.page.keyboard.press("Enter")
    breakpoints = tab.page.locator("[data-breakpoints]")
    expect(breakpoints).to_contain_text("> 99")
    with dropped_connection(tab):
        tab.page.wait_for_timeout(3000)
    upload(tab, "more.csv", "n\n1\n")
    tab.choose("examples/own_data")
    expect(tab.page.get_by_text("New query is paused")).to_be_visible()
    tab.page.go_back()
    tab.page.reload()
    tab.button("Resume").click()
    expect_result(tab, 7)

    tab.write('import morselflow as pl\nquery = pl.LazyFrame({"other": [1]})')
    debug(tab)
    expect(breakpoints.get_by_role("alert")).to_contain_text("Not set")
    tab.write(PYTHON.format(0))
    debug(tab)
    expect(breakpoints).to_contain_text("> 99")
    expect(breakpoints.get_by_role("alert")).to_have_count(0)


def test_two_quick_unticks_both_count_and_the_sidebar_resets_them(tab):
    switch(tab, "Python")
    tab.write(PYTHON.format(1))
    tab.run()
    expect_result(tab, 8)
    tab.show_table("Optimizer")
    tab.page.locator(".rules input").evaluate_all("boxes => [0, 1].forEach((at) => boxes[at].click())")
    badges = tab.page.locator(".planscope header .badge")
    expect(badges).to_have_text(["2 rules off"])
    tab.button("Reset").click()
    expect(badges).to_have_count(0)


def test_tab_indents_and_after_escape_leaves_the_editor(tab):
    tab.write("")
    tab.page.keyboard.press("Delete")
    for key in ("Tab", "Escape", "Tab"):
        tab.page.keyboard.press(key)
    assert tab.editor_text() == "    "
    expect(tab.editor.get_by_role("button", name="Run")).to_be_focused()


def test_a_copy_of_the_tab_goes_its_own_way_and_clearing_leaves_nothing(tab):
    tab.write("# secret")
    with tab.page.expect_popup() as opened:
        tab.page.evaluate("window.open('/')")
    expect(opened.value.get_by_text("This tab no longer has its uploads: sales.csv")).to_be_visible()
    opened.value.close()
    assert tab.editor_text() == "# secret"

    for name in ("Settings", "Clear this tab", "Delete it all"):
        tab.button(name).click()
    expect(tab.page.get_by_text("Add your own files")).to_be_visible()
    assert "secret" not in tab.editor_text() + tab.page.evaluate(
        "JSON.stringify([sessionStorage, localStorage])"
    )
