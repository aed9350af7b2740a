"""Reading this process's resident memory many times over."""

import mmap
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil


@contextmanager
def resident_reader() -> Iterator[Callable[[], int]]:
    """A function that gives the bytes.

    On Linux it reads one open file again. psutil opens it each time, and gives up the GIL at every step.
    """
    try:
        statm = os.open("/proc/self/statm", os.O_RDONLY)
    except OSError:
        statm = None
    if statm is None:
        process = psutil.Process()
        yield lambda: process.memory_info().rss
        return
    try:
        yield lambda: int(os.pread(statm, 128, 0).split()[1]) * mmap.PAGESIZE
    finally:
        os.close(statm)
