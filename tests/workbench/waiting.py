"""Waiting for another process."""

import time

import psutil

# Only a hang comes near this. The first run also compiles the kernels and makes the data.
PATIENCE_SECONDS = 180


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
