"""Alike branches in the viewer: one box for all, and a way to each."""

from collections import Counter
from contextlib import closing

import pytest
from playwright.sync_api import expect

from planscope.recording.operators import Function
from planscope.render.html.standalone import standalone_page
from tests.support.alike import concat_of_scans, scans, union
from tests.support.recordings import node, recording, sink
from tests.workbench.browser.driving import IDS, Tab
from tests.workbench.recording.concats import ENGINES, concat_of

TIMES = "\N{MULTIPLICATION SIGN}"
MARKS = "ends => ends.map(end => [...end.children].map(mark => mark.classList[1]).sort())"


@pytest.fixture
def opened(browser, tmp_path):
    def opened(run):
        (tmp_path / "run.html").write_text(standalone_page(run), "utf-8")
        return closing(Tab(browser, (tmp_path / "run.html").as_uri()))

    return opened


def drawn(tab):
    tab.canvas.wait_for()
    return tab.page.locator("[data-node]:not([hidden])").evaluate_all(IDS)


def test_2000_scans_open_as_one_box_that_leads_to_each(opened):
    with opened(concat_of_scans(2_000)) as tab:
        assert drawn(tab) == ["n1", "n2001", "n2002"]
        expect(tab.node("n1")).to_contain_text(f"{TIMES} 2,000")
        expect(tab.node("n1")).to_contain_text("2.08 s")
        tab.node("n1").click()
        expect(tab.inspector).to_contain_text("28,990")
        tab.inspector.locator(".node-link", has_text="part-7").first.click()
        assert drawn(tab) == ["n8", "n2001", "n2002"]
        expect(tab.node("n8")).to_contain_text("1 of 2,000")
        expect(tab.node("n8")).to_contain_text("81 ms")
        expect(tab.page.locator('[data-pipe="p8"] text')).to_have_text("9,000")
        tab.button("Show all 2,000").click()

        search = tab.page.get_by_role("searchbox", name="Find a node")
        search.fill("part-1999")
        expect(tab.node("n1")).to_contain_text("1 marked")
        search.press("Enter")
        assert drawn(tab) == ["n2000", "n2001", "n2002"]


@pytest.mark.parametrize("engine", ENGINES)
def test_each_phase_shows_every_state_that_the_folded_pipes_are_in(opened, engine):
    run = concat_of(engine, "plain", 10)
    (top,) = (id for id, inputs in Counter(pipe.receiver for pipe in run.pipes).items() if inputs == 10)
    pipes = sorted((pipe for pipe in run.pipes if pipe.receiver == top), key=lambda pipe: pipe.recv_port)
    with opened(run) as tab:
        tab.canvas.focus()
        for phase in run.phases:
            tab.page.keyboard.press("ArrowRight")
            ports = [phase.ports[pipe.id] for pipe in pipes]
            states = [sorted({each.send for each in ports}), sorted({each.recv for each in ports})]
            assert tab.page.locator(f'[data-pipe="{pipes[0].id}"] > g').evaluate_all(MARKS) == states
            assert ("1 active" in tab.node(pipes[0].sender).text_content()) == bool(phase.running)


def test_a_members_finding_shows_on_the_fold_and_leads_to_it(opened):
    calls = [["map_batches(clean)"] if number == 3 else None for number in range(10)]
    maps = [node("map", Function(), each, python=call) for each, call in zip(scans(10), calls, strict=True)]
    with opened(recording(sink(union(*maps)))) as tab:
        expect(tab.node("n2").locator(".flag")).to_be_visible()
        tab.node("n2").click()
        tab.inspector.locator("section", has_text="python-udf, on 1 of them").locator(".node-link").click()
        assert drawn(tab)[:2] == ["n7", "n8"]
