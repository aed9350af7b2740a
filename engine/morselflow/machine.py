"""How much memory this process may use: the machine's, or less inside a container."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


class _Container(NamedTuple):
    """A Linux control group that has a limit on memory."""

    limit: int
    usage_file: Path

    def free(self) -> int:
        """Its usage includes cached files, which the kernel gives up when it must."""
        figures = dict(map(str.split, self.usage_file.with_name("memory.stat").read_text().splitlines()))
        cached = (figures.get(f"total_{name}") or figures[name] for name in ("active_file", "inactive_file"))
        return self.limit - int(self.usage_file.read_text()) + sum(map(int, cached))


@cache
def capacity() -> int:
    import psutil

    return min([psutil.virtual_memory().total, *(container.limit for container in _containers())])


def free_memory() -> int:
    import psutil

    return min([psutil.virtual_memory().available, *(container.free() for container in _containers())])


def resident_memory() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss)


@cache
def _containers() -> list[_Container]:
    """This process's group and those above it. Versions 1 and 2 of cgroups name their files differently."""
    found = []
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers == "":
            root, limit_name, usage_name = _GROUPS, "memory.max", "memory.current"
        elif "memory" in controllers.split(","):
            root = _GROUPS / "memory"
            limit_name, usage_name = "memory.limit_in_bytes", "memory.usage_in_bytes"
        else:
            continue
        group = Path(path.lstrip("/"))
        for folder in (root / each for each in (group, *group.parents)):
            limit = (folder / limit_name).read_text().strip() if (folder / limit_name).exists() else "max"
            if limit != "max" and int(limit) < 2**62:
                found.append(_Container(int(limit), folder / usage_name))
    return found
