"""`planscope record` on a terminal, as a terminal emulator shows it."""

import os
import pty
import select
import subprocess
import termios

import pyte
import pytest

from tests.workbench.jobs.waiting_job import WAITING_JOB
from tests.workbench.serving import PLANSCOPE
from tests.workbench.waiting import until

ROWS, COLUMNS = 8, 100


@pytest.mark.parametrize("engine", ["polars", "morselflow"])
def test_the_last_row_shows_the_running_query_and_the_job_s_output_is_whole(tmp_path, engine):
    (tmp_path / "job.py").write_text(WAITING_JOB.format(engine=engine))
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (ROWS, COLUMNS))
    screen = pyte.HistoryScreen(COLUMNS, ROWS, history=1_000)
    stream = pyte.ByteStream(screen)

    def read():
        while select.select([ours], [], [], 0)[0]:
            stream.feed(os.read(ours, 65_536))
        return [line.rstrip() for line in screen.display]

    command = [PLANSCOPE, "record", "job.py", "-o", "runs", "--max-memory", "2GB"]
    options = {"cwd": tmp_path, "env": os.environ | {"TERM": "xterm"}, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **options) as process:
        try:
            until(lambda: "job.py:14" in read()[-1] and "phase 1" in read()[-1])
            assert "MB of 2.0 GB" in read()[-1] and read()[-3:-1] == ["line 11", "half a"]
            (tmp_path / "first").touch()
            until(lambda: "phase 2 · 5,000 rows read" in read()[-1])
        finally:
            for name in ("first", "second"):
                (tmp_path / name).touch()
            until(lambda: read() and process.poll() is not None)

    visible = read()
    scrolled = [
        "".join(line[column].data for column in range(COLUMNS)).rstrip() for line in screen.history.top
    ]
    lines = scrolled + visible
    start = lines.index("line 0")
    assert lines[start : start + 13] == [*(f"line {number}" for number in range(12)), "half a line"]
    assert not any("planscope ·" in line for line in lines)
    assert screen.margins in (None, (0, ROWS - 1)) and process.returncode == 0
    os.close(ours)
    os.close(theirs)
