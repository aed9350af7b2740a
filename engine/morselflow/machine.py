"""The memory and the cores that this process may use: the machine's, or less inside a container."""

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")
_CACHED_FILES = ("active_file", "inactive_file")


class _Container(NamedTuple):
    """A Linux control group that has a limit on memory."""

    limit: int
    usage_file: Path

    def free(self) -> int:
        """Its usage includes cached files, which the kernel gives up when it must."""
        usage = _numbers_in(self.usage_file)
        if not usage:
            return self.limit - resident_memory()
        words = _words_in(self.usage_file.with_name("memory.stat"))
        figures = dict(zip(words[::2], words[1::2], strict=False))
        cached = (figures.get(f"total_{name}") or figures.get(name, 0) for name in _CACHED_FILES)
        return self.limit - usage[0] + sum(map(int, cached))


def cores() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([visible, *_cpu_quotas()])


@cache
def capacity() -> int:
    import psutil

    return min([psutil.virtual_memory().total, *container_limits()])


def container_limits() -> list[int]:
    """The limits on memory of the control groups that this process is in."""
    return [container.limit for container in _containers()]


def free_memory() -> int:
    import psutil

    return min([psutil.virtual_memory().available, *(container.free() for container in _containers())])


def resident_memory() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


@cache
def _containers() -> list[_Container]:
    """Versions 2 and 1 of cgroups name their files differently."""
    names = {"memory.max": "memory.current", "memory.limit_in_bytes": "memory.usage_in_bytes"}
    return [
        _Container(limit, folder / usage_name)
        for folder in _groups("memory")
        for limit_name, usage_name in names.items()
        for limit in _numbers_in(folder / limit_name)
        if limit < 2**62
    ]


@cache
def _cpu_quotas() -> list[int]:
    """In cores, rounded up. A quota is so much CPU time in each period."""
    quotas = []
    for folder in _groups("cpu"):
        files = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        match [number for name in files for number in _numbers_in(folder / name)]:
            case [time, period] if time and period:
                quotas.append(math.ceil(time / period))
    return quotas


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers == "" or controller in controllers.split(","):
            root, group = _GROUPS / controller if controllers else _GROUPS, Path(path.lstrip("/"))
            yield from (root / each for each in (group, *group.parents))


def _numbers_in(file: Path) -> list[int]:
    """No limit is spelt `max` or `-1`."""
    return [int(word) for word in _words_in(file) if word.isdigit()]


def _words_in(file: Path) -> list[str]:
    """A sandbox such as gVisor has only some of a control group's files."""
    try:
        return file.read_text().split()
    except OSError:
        return []
