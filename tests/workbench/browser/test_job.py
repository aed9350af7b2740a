"""A folder on the page: the summary of a job, and following one while it is being recorded."""

import subprocess

from playwright.sync_api import expect

from tests.workbench.browser.driving import Tab
from tests.workbench.jobs.building import MB, joined, query, save_run, totals
from tests.workbench.jobs.waiting_job import WAITING_JOB
from tests.workbench.serving import PLANSCOPE, serving


def test_a_running_job_is_followed_and_then_two_runs_stand_side_by_side(browser, tmp_path):
    (tmp_path / "job.py").write_text(WAITING_JOB.format(engine="polars"))
    runs = tmp_path / "runs"
    runs.mkdir()
    with serving("ui", str(runs)) as server:
        tab = Tab(browser, server.url)
        expect(tab.page.locator("[data-job]")).to_contain_text("No query has been recorded here yet")
        tab.page.evaluate("window.wasNotReloaded = true")
        command = [PLANSCOPE, "record", "job.py", "-o", "runs"]
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            try:
                follow(tab, tmp_path)
            finally:
                for name in ("first", "second"):
                    (tmp_path / name).touch()
        expect(tab.page.locator("[data-query]")).to_have_count(3)
        expect(tab.page.locator("[data-job] .badge")).to_have_count(0)
        assert tab.page.evaluate("window.wasNotReloaded")

        for file in runs.iterdir():
            file.unlink()
        compare_a_killed_run_with_its_mend(tab, runs)
        tab.close()


def follow(tab, folder):
    page = tab.page
    running, header = page.locator('[data-query="job.py:14"]'), page.locator(".planscope header")
    expect(running).to_contain_text("Running")
    expect(running.locator("[data-progress]")).to_contain_text("Phase 1")
    expect(running).to_contain_text("MB now")
    expect(page.locator("[data-query]")).to_have_count(2)

    running.get_by_role("button").click()
    expect(tab.title).to_have_text("job.py:14")
    expect(header).to_contain_text("Running")
    expect(tab.canvas).to_have_attribute("data-step", "1")
    tab.node("n1").click()
    (folder / "first").touch()
    expect(tab.canvas).to_have_attribute("data-step", "2")
    expect(tab.inspector).to_contain_text("in-memory-source")
    expect(tab.inspector).to_contain_text("5,000")
    expect(page.locator(".planscope")).not_to_contain_text("filling memory")

    tab.button("← The job").click()
    expect(running).to_contain_text("Phase 2 · 5,000 rows read")
    running.get_by_role("button").click()
    expect(header).to_contain_text("Running")
    (folder / "second").touch()
    expect(tab.canvas).to_have_attribute("data-step", "overview")
    expect(header).not_to_contain_text("Running")
    page.go_back()


def compare_a_killed_run_with_its_mend(tab, runs):
    page = tab.page
    killed = query(joined(90_000), line=7, status="killed", seconds=4, peak=800 * MB)
    save_run(runs, killed, code=137, message="The script was <b>stopped</b>.")
    expect(tab.failure).to_have_text("The script was <b>stopped</b>.")
    save_run(runs, query(totals(), line=7), query(joined(), line=9, seconds=3))
    expect(page.locator("[data-run]")).to_have_count(2)
    first, second = (page.locator("[data-query]").nth(index) for index in range(2))
    for text in (
        "job.py:9",
        "was job.py:7",
        "≥ 4 s → 3 s",
        "≥ 800 MB → 200 MB",
        "Gone: The join on customer",
    ):
        expect(first).to_contain_text(text)
    expect(second).to_contain_text("not in what run 1 ran")
    expect(page.locator("[data-job]")).not_to_contain_text("%")

    page.locator('[data-run="2"] .stretch rect').last.click()
    tab.wait_for("0003-job-line9.json")
    tab.show_table("Compare")
    expect(page.get_by_label("Compare with")).to_have_value("runs/0001-job-line7.json")
    page.get_by_label("Compare with").select_option("runs/0002-job-line7.json")
    expect(page.locator(".compared")).to_contain_text("two different queries")

    tab.button("← The job").click()
    page.get_by_label("Show", exact=True).select_option("1")
    expect(page.locator("[data-query]")).to_have_count(1)
    page.locator("[data-query]").click()
    tab.show_table("Compare")
    page.get_by_label("Compare with").select_option("runs/0003-job-line9.json")
    expect(page.locator(".compared")).to_contain_text("The second run was killed")
    expect(page.locator(".compared")).not_to_contain_text("Findings gone")
