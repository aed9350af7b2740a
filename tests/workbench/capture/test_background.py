"""The process that does a recorder's work on an idle core."""

import subprocess
import sys

import pytest

from tests.workbench.waiting import has_ended, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the idle priority")

START = """
import os, signal, time
import psutil
from planscope.capture.script.background import Background

def work(divisor):
    return 6 // divisor, os.getpid(), os.sched_getscheduler(0)

background = Background(work)
[copy] = psutil.Process().children()
"""


def output_of(script):
    done = subprocess.run([sys.executable, "-c", START + script], capture_output=True, text=True, timeout=120)
    assert done.returncode in (0, -9), done.stderr
    return done.stdout.strip()


def test_the_copy_does_the_work_at_the_idle_priority():
    assert output_of("print(background.call(100, 2) == (3, copy.pid, os.SCHED_IDLE))") == "True"


@pytest.mark.parametrize("trouble", ["copy.suspend()", "copy.kill()"])
def test_the_caller_does_the_work_that_the_copy_does_not_get_to(trouble):
    calls = "[background.call(0.05, each)[:2] for each in (2, 3)] == [(3, os.getpid()), (2, os.getpid())]"
    assert output_of(f"{trouble}\nprint({calls})\ncopy.kill()") == "True"


def test_an_error_reaches_the_caller():
    script = "try:\n    background.call(100, 0)\nexcept ZeroDivisionError:\n    print('raised')"
    assert output_of(script) == "raised"


def test_the_copy_ends_when_its_parent_is_killed():
    pid = int(output_of("print(copy.pid, flush=True)\nos.kill(os.getpid(), signal.SIGKILL)"))
    until(lambda: has_ended(pid))
