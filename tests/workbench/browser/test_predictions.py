"""Predictions about runs that no lesson was written for."""

from contextlib import closing

import polars
import pytest
from playwright.sync_api import expect

import planscope
from tests.workbench.browser.driving import Tab
from tests.workbench.browser.predicting import GUESS_EVERY_PIPE_READY, MARK_EVERY_NODE
from tests.workbench.runs import gallery_run


def on_polars():
    frame = polars.LazyFrame({"key": [1, 2, 2], "n": [3, 4, 5]})
    return planscope.record(frame.join(frame.group_by("key").len(), on="key").sort("n"))


@pytest.mark.parametrize("run", [lambda: gallery_run("tpch/q02"), on_polars], ids=["morselflow", "polars"])
def test_every_answer_is_the_recordings_and_has_a_reason(browser, tmp_path, run):
    recording = run()
    assert len(recording.phases) > 2
    (tmp_path / "run.html").write_text(recording.to_html(), "utf-8")
    with closing(Tab(browser, (tmp_path / "run.html").as_uri(), offline=True)) as tab:
        expect(tab.canvas).to_be_visible()
        tab.step_to(1)
        said = []
        for phase in recording.phases[1:]:
            for id, (verdict, reasons) in tab.page.evaluate(GUESS_EVERY_PIPE_READY).items():
                ports = phase.ports[id]
                assert (verdict == "right") == (ports.send == ports.recv == "ready")
                assert f"The sender is {ports.send}" in str(reasons)
                assert f"The receiver is {ports.recv}" in str(reasons)
                said += reasons
            running, reasons = tab.page.evaluate(MARK_EVERY_NODE)
            assert set(running) == set(phase.running) and len(reasons) == len(recording.nodes)
            said += reasons
        assert [
            text for text in said if any(word in text for word in ("undefined", "null", "not show"))
        ] == []
        tab.button("More").click()
        expect(tab.button("Predict")).to_be_disabled()
