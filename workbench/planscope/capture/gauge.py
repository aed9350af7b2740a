"""Reading one process's resident memory many times over."""

import mmap
import os
import sys

import psutil

from planscope.capture.resident import Resident


class ResidentGauge:
    """On Linux it reads one open file again. psutil opens it each time, and gives up the GIL at every step.

    Both making and reading it raise OSError or psutil.Error if the process is gone.
    """

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)
        self._statm = os.open(f"/proc/{pid}/statm", os.O_RDONLY) if sys.platform == "linux" else None

    def read(self) -> Resident:
        if self._statm is None:
            return Resident(self._process.memory_info().rss, None)
        _, resident, mapped, _ = os.pread(self._statm, 128, 0).split(maxsplit=3)
        return Resident(int(resident) * mmap.PAGESIZE, int(mapped) * mmap.PAGESIZE)

    def close(self) -> None:
        if self._statm is not None:
            os.close(self._statm)
            self._statm = None
