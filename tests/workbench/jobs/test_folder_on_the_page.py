"""What the server sends of a folder. The browser's side is in browser/test_job.py."""

import json
import os

import psutil
import pytest

from planscope.app.actions import ChooseRuns
from planscope.app.folder_tab import FolderTab
from planscope.app.folders import RunFolder
from planscope.capture.opening import load
from planscope.recording.audits import Audit
from planscope.recording.jobs import RecorderProcess
from planscope.recording.model import MemorySample
from planscope.recording.writing import save
from tests.workbench.jobs.building import MB, joined, query, save_run, totals


@pytest.fixture
def tab(tmp_path):
    return FolderTab(RunFolder(tmp_path))


def summary(tab):
    return json.loads(tab.summary_json())


def test_the_killed_query_is_compared_with_its_mend_and_no_other_is(tab, tmp_path):
    [killed] = save_run(tmp_path, query(joined(90_000), status="killed"), code=137, message="Stopped.")
    mended, last = save_run(tmp_path, query(joined(), line=2), query(totals(), line=1))
    assert (tab.partner_of(mended), tab.partner_of(last), tab.partner_of(killed)) == (killed, None, None)


def test_a_job_s_totals_say_if_audits_are_in_them(tab, tmp_path):
    for audit in (None, Audit(wall_ns=1, passes=1)):
        save_run(tmp_path, query(joined()).model_copy(update={"audit": audit}))
        assert summary(tab)["shown"]["summary"]["includes_audits"] == bool(audit)


def test_it_follows_new_runs_until_one_is_chosen(tab, tmp_path):
    def numbers():
        return [(summary(tab)[side] or {}).get("choice", {}).get("number") for side in ("shown", "baseline")]

    assert numbers() == [None, None]
    for expected in ([1, None], [2, 1], [3, 2]):
        save_run(tmp_path, query(joined()))
        assert numbers() == expected
    tab.choose(ChooseRuns(run=2, baseline=0))
    save_run(tmp_path, query(joined()))
    assert numbers() == [2, None]


def test_a_run_with_no_end_is_running_only_while_its_recorder_lives(tab, tmp_path):
    [file] = save_run(tmp_path, query(joined(), status="incomplete"), has_ended=False)
    started = psutil.Process().create_time()
    for offset, is_running in ((0, True), (-3_600, False)):
        recording = load(file)
        recording.job.recorder = RecorderProcess(pid=os.getpid(), started=started + offset)
        save(recording, file)
        os.utime(file, (0, 0))
        assert summary(tab)["shown"]["choice"]["is_running"] is tab.is_running(file) is is_running


def test_a_damaged_file_is_named_and_the_rest_is_shown(tab, tmp_path):
    first, _ = save_run(tmp_path, query(joined()), query(totals(), line=2))
    first.write_text(first.read_text()[:-50])
    summary(tab)
    job = summary(tab)
    assert [each["place"] for each in job["queries"]] == ["job.py:2"]
    assert "is cut off" in job["problems"][0] and job["shown"]["choice"]["status"] == "incomplete"


def test_the_timeline_is_thinned_and_keeps_the_peak(tab, tmp_path):
    long = query(joined(), seconds=100)
    long.memory = [
        MemorySample(t_ns=at * 10**7, rss=(900 if at == 4_321 else 100) * MB) for at in range(10_000)
    ]
    save_run(tmp_path, long)
    [stretch] = summary(tab)["shown"]["stretches"]
    assert len(stretch["memory"]) <= 601 and max(rss for _, rss in stretch["memory"]) == 900 * MB
