"""The static site, opened from disk with no network."""

import json
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pypdfium2
import pytest
from playwright.sync_api import expect

from planscope.lessons.folder import built_in_lessons
from planscope.recording.reading import parse
from tests.workbench.browser.driving import IDS, PORTS, Tab, inside
from tests.workbench.browser.predicting import GUESS_EVERY_PIPE_READY, MARK_EVERY_NODE
from tests.workbench.browser.presenting import PROJECTOR, click_through, unseen, words_in
from tests.workbench.serving import PLANSCOPE


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run([PLANSCOPE, "lessons", "-o", folder], check=True, capture_output=True)
    return folder


def opened(browser, path, place=""):
    return closing(Tab(browser, path.as_uri() + place, offline=True))


def test_it_holds_no_path_of_this_machine(site):
    places = [
        Path.home(),
        Path.cwd(),
        Path(sys.prefix),
        Path(tempfile.gettempdir()),
        Path(__file__).parents[3],
    ]
    files = [path for path in site.rglob("*") if path.is_file()]
    assert len(files) > 4 * len(built_in_lessons())
    for path in files:
        text = path.read_text("utf-8")
        assert [place for place in places if f"{place}/" in text] == [], path.name
        assert ".cache" not in text and "site-packages" not in text, path.name


@pytest.mark.parametrize("lesson", built_in_lessons(), ids=lambda lesson: lesson.name)
def test_a_lesson_steps_animates_and_answers(browser, site, lesson):
    with opened(browser, site / f"{lesson.name}.html") as tab:
        page = tab.page
        expect(tab.title).to_have_text(lesson.title)
        tab.step_to(1)
        packed = json.loads(page.locator("#view").text_content())["recording"]
        recording = parse(json.dumps(packed).encode(), "view").model_dump(mode="json")
        for index, (phase, step) in enumerate(zip(recording["phases"], lesson.steps, strict=True)):
            if index:
                running, reasons = page.evaluate(MARK_EVERY_NODE)
                assert running == phase["running"] and len(reasons) == len(recording["nodes"])
                assert not any(word in " ".join(reasons) for word in ("undefined", "null", "do not show"))
            expect(page.locator("[data-lesson] > h2")).to_have_text(step.heading)
            assert page.locator("[data-pipe]").evaluate_all(PORTS) == phase["ports"]
            assert page.locator("[data-node].running").evaluate_all(IDS) == phase["running"]

        tab.canvas.press("Home")
        tab.canvas.press("ArrowRight")
        expect(page.locator("[data-lesson] > h2")).to_have_text(lesson.steps[1].heading)
        tab.canvas.press("Home")
        tab.button("Next move").click()
        expect(page.locator("[data-morsel]")).to_have_count(1)


def test_every_other_page_opens_and_its_links_lead_to_files(browser, site):
    with opened(browser, site / "index.html") as tab:
        linked = set()
        for path in [site / "index.html", *site.glob("*/*.html"), *site.glob("slides/*/*.svg")]:
            tab.page.goto(path.as_uri())
            links = tab.page.evaluate("[...document.querySelectorAll('a')].map(link => link.href)")
            drawn = tab.page.evaluate("document.querySelectorAll('svg rect').length")
            linked |= {Path(unquote(urlsplit(link).path)) for link in links}
            assert drawn > 0 or path.name == "index.html", path
        assert linked | {site / "index.html"} == {*site.rglob("*.html"), *site.rglob("*.svg")}
        tab.requests = [url for url in tab.requests if not url.startswith(site.as_uri())]


def test_a_pipes_states_are_predicted_on_a_phone(browser, site):
    with opened(browser, site / "04-build-and-probe.html") as tab:
        page, screen = tab.page, {"x": 0, "y": 0, "width": 375, "height": 740}
        page.set_viewport_size({key: screen[key] for key in ("width", "height")})
        tab.button("Predict what comes next").click()
        expect(tab.canvas).to_be_in_viewport(ratio=0.99)
        tab.button("A pipe's states").click()
        page.get_by_label("Pipe", exact=True).select_option(
            label="From the nation scan to the join on n_regionkey"
        )
        expect(tab.button("Check")).to_be_disabled()
        page.get_by_role("group", name="Sender").get_by_role("button", name="ready").click()
        page.get_by_role("group", name="Receiver").get_by_role("button", name="blocked").click()
        tab.button("Check").click()
        expect(page.locator(".prediction .wrong")).to_contain_text(
            "The receiver is ready, not blocked. The join on n_regionkey can accept. "
            "It has gone from building to probing."
        )
        expect(page.locator(".prediction .wrong")).to_contain_text("the region scan below it had turned done")
        expect(page.locator("[data-verdict]")).to_be_in_viewport()

        tab.button("Animate").click()
        expect(page.locator("[data-morsel]").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]
        assert all(inside(tab.button(name).bounding_box(), screen) for name in ("Next phase", "Predict"))


def test_a_link_keeps_the_phase_the_node_and_the_large_type(browser, site):
    with opened(browser, site / "09-multiplexer.html", "?phase=2&node=n2&present=1") as tab:
        size = "element => parseFloat(getComputedStyle(element).fontSize)"
        expect(tab.position).to_have_text("Phase 2 of 2")
        expect(tab.inspector).to_contain_text("multiplexer n2")
        assert min(tab.page.locator(part).evaluate(size) for part in (".sentence", "[data-lesson]")) >= 22
        tab.button("Last phase").click()
        assert tab.page.url.endswith("09-multiplexer.html?phase=3&node=n2&present=1")


def test_a_link_to_no_such_place_opens_at_the_start(browser, site):
    with opened(browser, site / "09-multiplexer.html", "?phase=99&node=constructor") as tab:
        expect(tab.position).to_have_text("Phase 1 of 2")


def test_page_down_alone_brings_each_paragraph_of_every_lesson_into_view(browser, site):
    with opened(browser, site / "index.html") as tab:
        tab.page.set_viewport_size(PROJECTOR)
        for lesson in built_in_lessons():
            tab.page.goto(f"{(site / lesson.name).as_uri()}.html?present=1")
            tab.canvas.wait_for()
            seen = click_through(tab, "PageDown")
            assert unseen(lesson, seen) == [], lesson.name
            expect(tab.position).to_have_text("End")
        tab.requests = [url for url in tab.requests if not url.startswith(site.as_uri())]


@pytest.mark.parametrize("screen", [PROJECTOR, {"width": 375, "height": 740}], ids=["projector", "phone"])
def test_the_clicker_goes_both_ways_wherever_the_focus_is(browser, site, screen):
    [lesson] = [lesson for lesson in built_in_lessons() if lesson.name == "02-port-states"]
    with opened(browser, site / "02-port-states.html", "?present=1") as tab:
        tab.page.set_viewport_size(screen)
        tab.title.click()
        assert unseen(lesson, click_through(tab, "ArrowRight")) == []
        tab.page.get_by_role("list", name="Legend").click()
        tab.page.evaluate("document.activeElement.blur()")
        missed = unseen(lesson, click_through(tab, "PageUp"))
        assert [
            text for text in missed if text in words_in(lesson.introduction.html + lesson.steps[1].html)
        ] == []
        expect(tab.position).to_have_text("Phase 1 of 2")


def test_a_click_on_the_title_or_the_legend_keeps_the_keys(browser, site):
    with opened(browser, site / "03-pipeline-blockers.html") as tab:
        for phase, part in enumerate((tab.title, tab.page.get_by_role("list", name="Legend")), 2):
            part.click()
            tab.page.keyboard.press("ArrowRight")
            expect(tab.position).to_have_text(f"Phase {phase} of 3")


def test_a_tab_that_the_text_names_opens_while_presenting(browser, site):
    with opened(browser, site / "14-out-of-memory.html", "?present=1") as tab:
        expect(tab.canvas).to_have_attribute("data-step", "overview")
        expect(tab.page.locator("[data-top=memory] li").first).to_contain_text("in-memory-map")
        tab.button("Last phase").click()
        tab.button("Findings").first.click()
        expect(tab.page.locator("[data-finding=in-memory-fallback]")).to_contain_text(
            "Sort by the keys first"
        )
        tab.button("Previous phase").click()
        expect(tab.page.get_by_role("tabpanel")).to_be_hidden()


@pytest.mark.parametrize(
    ("width", "height", "place"), [(1280, 720, "?present=1"), (1000, 700, ""), (844, 390, ""), (375, 740, "")]
)
def test_the_inspector_leaves_the_text_where_it_is(browser, site, width, height, place):
    with opened(browser, site / "04-build-and-probe.html", place) as tab:
        tab.page.set_viewport_size({"width": width, "height": height})
        before = tab.page.locator(".guide").bounding_box()
        tab.node("n3").dispatch_event("click")
        expect(tab.inspector).to_be_in_viewport()
        assert tab.page.locator(".guide").bounding_box() == pytest.approx(before, abs=1)


@pytest.mark.parametrize(("width", "height"), [(844, 390), (667, 375), (740, 300)])
def test_on_a_phone_held_sideways_the_plan_lies_over_nothing(browser, site, width, height):
    with opened(browser, site / "04-build-and-probe.html") as tab:
        tab.page.set_viewport_size({"width": width, "height": height})
        tab.show_table("Nodes")
        plan, legend, tabs = (tab.page.locator(part).bounding_box() for part in (".plan", ".legend", ".tabs"))
        assert plan["height"] >= 200 and plan["y"] + plan["height"] <= legend["y"] + 1 < tabs["y"]


def test_a_node_is_not_said_to_do_what_it_does_not(browser, site):
    with opened(browser, site / "02-port-states.html") as tab:
        states = {
            name: tab.page.locator("[data-node]", has_text=name).locator(".state")
            for name in ("region", "nation")
        }
        expect(states["region"]).to_have_text("emitting")
        expect(states["nation"]).to_have_text("waiting")
        assert "It has gone from waiting to emitting." in str(tab.page.evaluate(GUESS_EVERY_PIPE_READY))
    with opened(browser, site / "10-order-across-threads.html") as tab:
        tab.canvas.wait_for()
        reasons = str(tab.page.evaluate(GUESS_EVERY_PIPE_READY))
        assert "It is now done." in reasons and "still done" not in reasons
    assert ">waiting<" in (site / "slides/02-port-states/phase-1.svg").read_text("utf-8")


def test_the_site_asks_for_no_edit(browser, site):
    with opened(browser, site / "01-morsels.html", "?phase=2") as tab:
        task = tab.page.get_by_text("Set the morsel size to 1")
        expect(task).to_be_hidden()
        tab.page.get_by_text("Experiments for planscope itself").click()
        expect(task).to_be_visible()
        expect(tab.page.get_by_text("cannot run a changed query")).to_be_visible()


def printed(browser, path, paper):
    """The text of each page."""
    with opened(browser, path) as tab, closing(pypdfium2.PdfDocument(tab.page.pdf(format=paper))) as document:
        return [page.get_textpage().get_text_range() for page in document]


@pytest.mark.parametrize(
    ("name", "paper"), [("worksheet", "A4"), ("worksheet", "Letter"), ("answer-key", "Letter")]
)
def test_each_lesson_is_one_printed_sheet(browser, site, name, paper):
    pages = printed(browser, site / f"print/{name}.html", paper)
    titles = [f"{number}. {lesson.title}" for number, lesson in enumerate(built_in_lessons(), 1)]
    assert len(pages) == len(titles)
    assert [title for title, page in zip(titles, pages, strict=True) if title not in page] == []


@pytest.mark.parametrize(
    ("name", "title"), [("print/worksheet", "Worksheet"), ("handouts/01-morsels", "Morsels")]
)
def test_what_runs_over_has_its_title_on_every_page(browser, site, name, title):
    pages = printed(browser, site / f"{name}.html", "A6")
    assert len(pages) > len(built_in_lessons()) * (title == "Worksheet") + 1
    assert all(title in page for page in pages)


def test_a_slide_fills_the_screen(browser, site):
    with opened(browser, site / "slides/04-build-and-probe/phase-2.svg") as tab:
        tab.page.set_viewport_size({"width": 1920, "height": 1080})
        assert tab.page.locator("svg > rect").first.bounding_box()["width"] == 1920
