"""What the server does with the browser's actions, and how long it keeps what."""

from pathlib import Path

import pytest

import planscope_gallery
from planscope.app import tabs
from planscope.app.document import ON_MORSELFLOW
from planscope.app.entries import SavedRun, run_at, uploaded
from tests.workbench.app.acting import Page

SAMPLES = Path(__file__).parents[1] / "polars" / "samples"
START = 'import morselflow as pl\nframe = pl.LazyFrame({"n": ["1", "2", "x"]})\n'
SMALL = "examples/own_data"


@pytest.fixture
def page():
    page = Page()
    yield page
    page.tabs.close()


def show_small(page, ending=""):
    label = next(label for label in page.session.documents if label.startswith(SMALL))
    page.act("show", label=label, draft={"text": planscope_gallery.source(SMALL) + ending})


def test_an_action_that_is_sent_twice_is_taken_once(page):
    run = {"type": "run", "label": "New query", "draft": {"text": START + "query = frame"}}
    page.deliver({1: run})
    page.deliver({1: run, 2: {"type": "show", "label": "New SQL query"}})
    assert (len(page.worker.runs), page.session.label) == (1, "New SQL query")
    page.deliver({}, visit="after a reload")
    page.deliver({1: run})  # The page before it may still be heard from.
    assert len(page.worker.runs) == 1


def test_a_setting_that_is_not_valid_is_named_and_holds_up_no_other_action(page):
    page.run(START + "query = frame", settings={"threads": 1.5})
    assert "Nothing was done. threads" in page.session.message
    assert page.run(START + "query = frame").recording.outcome.status == "ok"


def test_only_the_gallerys_own_text_runs_unasked_and_only_once(page):
    page.act("show", label="New query", draft={"text": page.session.documents["New query"].entry.file.text})
    show_small(page, "# stored")
    assert page.worker.runs == []
    show_small(page)
    show_small(page)
    assert len(page.worker.runs) == 1


def test_a_pick_leaves_the_users_run_alone_and_a_run_says_what_it_ended(page):
    page.worker.holds = True
    page.run(START + "query = frame", mode="debug")
    show_small(page)
    assert len(page.worker.runs) == 1
    page.run("select 1", label="New SQL query")
    assert "run of New query was ended" in page.session.message


@pytest.mark.parametrize("failing", ["query = frame.cast(pl.Int8)", "query = = 1"])
def test_a_failed_run_does_not_become_the_baseline(page, failing):
    first = page.run(START + "query = frame").recording
    assert page.run(START + failing).view.recording.outcome.status == "error"
    assert page.run(START + "query = frame.head(1)").previous is first


@pytest.mark.parametrize("engine", ["morselflow", "polars"])
def test_after_both_engines_the_previous_run_is_that_on_the_same_engine(page, engine):
    text = START.replace("morselflow", engine) + "query = frame"
    assert page.run(text, mode="both").baseline == ON_MORSELFLOW
    assert page.run(text).previous.engine.name == engine


def test_both_engines_get_the_settings_and_polars_names_those_that_it_cannot_take(page):
    settings = {"threads": 97, "memory_limit": "64MB"}
    view = page.run(START + "query = frame", mode="both", settings=settings).view
    engine = view.beside.recording.engine
    assert (engine.threads, engine.memory_limit) == (97, 64 * 10**6)
    notes = " ".join(view.recording.notes)
    assert "without the memory limit" in notes and "threads and not 97" in notes


def test_a_rule_that_is_off_does_not_block_a_polars_query(page):
    text = START.replace("morselflow", "polars") + "query = frame"
    recording = page.run(text, disabled_rules=["top_k"]).recording
    assert recording.outcome.status == "ok" and "all its own rules" in recording.notes[-1]


def test_polars_errors_are_indented_with_spaces(page):
    text = START.replace("morselflow", "polars") + 'query = frame.select("absent").sort("absent")'
    message = page.run(text).view.recording.outcome.message
    assert "FAILED HERE" in message and "\\t" not in message


def test_a_log_is_added_to_a_dot_file_however_that_was_opened():
    dot, log = SAMPLES / "fallback-1.44.2.dot", (SAMPLES / "fallback-1.44.2.log").read_bytes()
    with_a_log = uploaded("first.log", log, run_at(dot))
    for showing in (run_at(dot), SavedRun("in a folder", path=dot), with_a_log):
        run = uploaded("run.log", log, showing)
        assert run.label == f"{dot.name} with run.log" and run.view.recording.phases


def test_a_reload_keeps_the_runs_and_the_opened_files(page):
    page.act("restore", label="mine.py", file="mine.py")
    document = page.run(START + "query = frame", label="mine.py")
    page.deliver({}, visit="after the reload")
    assert page.session.document is document


def test_a_tab_that_is_away_loses_its_run_and_much_later_its_uploads(page):
    def away(since, seconds):
        for now in (since, since + seconds):
            page.tabs.sweep(lambda _: False, now)

    path = page.upload("a.csv", b"n\n1\n")
    page.worker.holds = True
    page.run(START + "query = frame", mode="debug")
    away(0, tabs.RUN_SECONDS - 1)
    page.tabs.sweep(lambda _: True, tabs.RUN_SECONDS)
    away(100, tabs.RUN_SECONDS - 1)
    assert not page.worker.is_closed
    away(100, tabs.TAB_SECONDS - 1)
    assert page.worker.is_closed and path.exists()
    away(100, tabs.TAB_SECONDS)
    assert not path.exists()


def test_clearing_deletes_the_uploads_and_the_runs(page):
    path = page.upload("a.csv", b"n\n1\n")
    page.run(START + "query = frame")
    page.act("forget")
    assert not path.exists() and page.session.documents["New query"].view is None
    assert page.upload("b.csv", b"n\n1\n").exists()
