"""Lessons and predictions on the page."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.workbench.browser.driving import SLOW, Tab
from tests.workbench.lessons.writing import LESSON, changed
from tests.workbench.serving import serving


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "sorting.md").write_text(changed("query =", "open('ran', 'w').close()\nquery ="))
    return folder


@pytest.fixture(scope="module")
def server(course):
    with serving("ui", str(course)) as server:
        yield server


def test_a_learner_works_through_a_lesson_and_then_changes_it(browser, server):
    with closing(Tab(browser, f"{server.url}&lesson=03-pipeline-blockers")) as tab:
        page = tab.page
        text, verdict = page.locator("[data-lesson]"), page.locator("[data-verdict]")
        tab.wait_for("Pipeline blockers")
        expect(text).to_contain_text("Phase 1: up to the first blocker")

        tab.button("Predict what comes next").click()
        expect(text).to_be_hidden()
        for kind in ("group-by", "sort"):
            page.locator("[data-node]", has_text=kind).click()
        expect(tab.position).to_have_text("Phase 1 of 3")
        tab.button("Check").click()
        expect(verdict).to_have_text("Right")
        expect(text).to_contain_text("Phase 2: a blocker becomes a source")

        tab.button("Predict").click()
        for kind in ("group-by", "sort"):
            page.locator("[data-node]", has_text=kind).click()
        tab.button("Check").click()
        expect(verdict).to_have_text("Not quite")
        expect(page.locator(".prediction .wrong")).to_have_text(
            [
                re.compile("The sink runs. It can take rows from the sort by len and has no output"),
                re.compile("The group-by on s_nationkey does not run. All its ports are done"),
            ]
        )
        signs = page.locator("[data-guess]").evaluate_all("all => all.map(node => node.dataset.guess)")
        assert signs == ["wrong", "right", "missed"]

        tab.node("n3").click()
        tab.button("SortNode").click()
        expect(page.get_by_role("dialog")).to_contain_text("class SortNode(")
        tab.button("BlockingNode").click()
        expect(page.get_by_role("dialog")).to_contain_text("class Collecting(")
        page.keyboard.press("Escape")
        assert page.url.endswith("/?lesson=03-pipeline-blockers&phase=3&node=n3")

        page.get_by_label("Morsel size, in rows").fill("50")
        page.keyboard.press("Enter")
        tab.wait_for("Pipeline blockers (edited)")
        expect(text).to_contain_text("You changed the morsel size,")
        assert tab.recording()["pipes"][0]["morsels"] == 2

        tab.write(tab.editor_text().replace('counts.sort("len", descending=True)', "counts"))
        tab.run()
        expect(text).to_contain_text("You changed the query and the morsel size,", timeout=SLOW)
        expect(text.locator("li", has_text="phases = 3")).to_contain_text("Now: 2")
        expect(text.get_by_text("up to the first blocker")).to_be_hidden()

        tab.button("Discard edits").click()
        tab.wait_for("Pipeline blockers")
        expect(text.get_by_text("up to the first blocker")).to_be_visible()
        tab.button("Last phase").click()
        page.get_by_role("link", name="Build and probe").click()
        tab.wait_for("Build and probe")


def test_present_shows_the_query_and_a_switched_rule_can_be_discarded(browser, server):
    with closing(Tab(browser, f"{server.url}&lesson=12-pushdown")) as tab:
        page, query = tab.page, tab.page.locator(".lesson .query")
        tab.wait_for("Pushdown")
        expect(query).to_be_hidden()
        tab.button("Present").click()
        expect(query).to_be_visible()
        page.keyboard.press("Escape")

        expect(tab.button("Discard edits")).to_be_hidden()
        tab.show_table("Optimizer")
        page.get_by_role("checkbox", name="predicate_pushdown").first.click()
        expect(page.locator("[data-lesson]")).to_contain_text(
            "You changed the optimizer's rules", timeout=SLOW
        )
        tab.button("Discard edits").click()
        expect(page.get_by_text("where is the filter?")).to_be_visible(timeout=SLOW)

        tab.write(tab.editor_text().replace("ASIA", "EUROPE"))
        tab.run()
        tab.wait_for("Pushdown (edited)")
        tab.button("Present").click()
        expect(page.locator(".query-that-ran").get_by_text("EUROPE")).to_be_visible()
        page.keyboard.press("Escape")

        tab.write(tab.editor_text().replace('"n_name"', '"n_nam"'))
        tab.run()
        expect(tab.failure).to_contain_text("at line 14 of the query", timeout=SLOW)
        expect(tab.failure).not_to_contain_text(".py")


def test_a_learner_traces_the_total_that_was_too_high(browser, server):
    with closing(Tab(browser, f"{server.url}&lesson=16-total-too-high")) as tab:
        page = tab.page
        tab.wait_for("The total that was too high")
        expect(page.locator("[data-top-finding=join-repeats-rows]")).to_be_visible()
        expect(page.locator(".mistakes")).to_have_count(0)
        tab.button("Last phase").click()
        page.locator("[data-lesson]").get_by_role("button", name="Result").click()
        page.get_by_role("cell", name="150").click()
        page.get_by_role("button", name="Follow one of them").click(timeout=SLOW)
        expect(page.locator(".card-rows tbody tr")).to_contain_text(["2020", "2024"], timeout=SLOW)


def test_a_link_leads_back_to_a_gallery_query_its_phase_and_its_node(browser, server):
    place = "query=examples/build_and_probe&phase=2&node=n3"
    with closing(Tab(browser, f"{server.url}&{place}")) as tab:
        tab.wait_for("examples/build_and_probe")
        expect(tab.position).to_contain_text("Phase 2 of")
        expect(tab.node("n3")).to_have_attribute("aria-pressed", "true")
        assert tab.page.url.endswith(f"/?{place}")

        tab.button("More").click()
        tab.button("Present").click()
        assert tab.page.locator(".planscope").bounding_box() == {"x": 0, "y": 0, **tab.page.viewport_size}
        tab.page.keyboard.press("PageUp")
        assert tab.page.url.endswith("phase=1&node=n3&present=1")
        tab.button("Query").click()
        expect(tab.page.locator(".query-that-ran .chosen").first).to_be_visible()
        for _ in ("the node", "the view"):
            tab.page.keyboard.press("Escape")

        tab.choose("New query")
        expect(tab.page).to_have_url(re.compile(r"/$"))


def test_a_teachers_lesson_runs_on_request_and_tells_its_mistakes(browser, server, course):
    with closing(Tab(browser, server.url)) as tab:
        expect(tab.page.get_by_text("Nothing has run yet")).to_be_visible(timeout=SLOW)
        assert not (course / "ran").exists()
        tab.run()
        tab.wait_for("Sorting")
        expect(tab.page.locator("[data-lesson]")).to_contain_text("It takes the rows.")
        assert (course / "ran").exists()

        tab.upload("wrong.md", changed("= 3", "= 4"))
        expect(tab.page.get_by_text("Nothing has run yet")).to_be_visible()
        tab.run()
        expect(tab.page.locator(".mistakes")).to_contain_text(
            "wrong.md, line 20: the lesson says", timeout=SLOW
        )

        (course / "sorting.md").write_text(changed("Phase 2", "Phase 0"))
        tab.page.reload()
        expect(tab.page.get_by_text("sorting.md, line 23: phases count from 1")).to_be_visible()
        (course / "sorting.md").write_text(LESSON)
