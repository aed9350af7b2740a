"""`planscope show`."""

from pathlib import Path

from planscope.recording.model import Source
from planscope.recording.writing import save
from tests.support.alike import concat_of_scans


def test_a_saved_run_is_printed_as_the_fresh_one_was(command):
    fresh, saved = command("run q.py --record q.json"), command("show q.json")
    assert saved.code == 0 and "sort" in saved.out
    assert fresh.out.endswith(f"\n\n{saved.out}")


def test_alike_branches_share_a_row_until_they_are_unfolded(command):
    save(concat_of_scans(520), "run.json")
    lines = [" ".join(line.split()) for line in command("show run.json").out.splitlines()]
    assert lines[3].endswith("\N{MULTIPLICATION SIGN} 520 part-0 and 519 others 0 14,190 600.00 ms unknown")
    assert "most rows: n8 part-7, 9,000 rows (median 10 rows)" in lines
    assert command("show run.json --unfold").out.count("multi-scan[parquet] n") == 520


def test_a_failed_run_says_where_and_why(command):
    recording = concat_of_scans(20, status="error")
    recording.outcome.node, recording.outcome.message = "n5", "no [bold]footer\x1b"
    recording.nodes[4].source = Source(file="etl.py", line=7)
    save(recording, "run.json")
    ended = command("show run.json")
    assert "The run failed in multi-scan[parquet] n5 (at etl.py:7):\nno [bold]footer\\x1b" in ended.out
    assert ended.code == 0 and "n5 part-4" in ended.out


def test_a_folder_lists_every_query_and_prints_the_failed_and_the_slowest(command):
    Path("runs").mkdir()
    for number in range(8):
        status = "ok" if number else "error"
        save(concat_of_scans(1, status=status, wall_ns=number * 1000), f"runs/{number}.json")
    out = command("show runs").out
    assert [out.count(f"{number}.json") for number in range(8)] == [2, 1, 1, 1, 2, 2, 2, 2]
    assert "Not shown in full: 3 queries." in out


def test_what_is_not_a_recording_gets_one_error(command):
    for name in ("q.py", "missing.json", "."):
        ended = command(f"show {name}")
        assert (ended.code, ended.out, ended.err.count("Error: ")) == (2, "", 1)
