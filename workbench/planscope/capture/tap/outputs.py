"""The bytes that a query's sinks have written, by the sizes of their files. Polars counts only uploads."""

from __future__ import annotations

import re
import stat
from contextlib import suppress
from pathlib import Path

# In MessagePack: the node's type, the key of its path, and the header of a string, which ends in its length.
_SINK = rb"(?:\xa8FileSink\xa6target|\xadPartitionSink\xa9base_path)"
_STRING = rb"(?:([\xa0-\xbf])|\xd9(.)|\xda(..))"
_MAX_ENTRIES = 20_000
"""A folder that has more is not measured, since that would hold the job up."""
_MAX_POLLED_ENTRIES = 100
"""While the query runs, a larger folder waits for its end."""

_Listing = dict[Path, tuple[int, int]]
"""The size of each file, and when it was last changed."""


class Outputs:
    """The paths that a physical plan writes to, and what was there before it ran."""

    def __init__(self, physical: bytes) -> None:
        self._before = {path: listing(path, _MAX_ENTRIES) for path in paths_in(physical, _SINK)}

    def written(self, *, has_ended: bool) -> dict[str, int]:
        """For each path, the size of the files that have changed. It is left out if none has."""
        sizes = {}
        for path, before in self._before.items():
            if before is None or (not has_ended and len(before) > _MAX_POLLED_ENTRIES):
                continue
            now = listing(path, _MAX_ENTRIES if has_ended else _MAX_POLLED_ENTRIES) or {}
            if changed := [state[0] for file, state in now.items() if before.get(file) != state]:
                sizes[path] = sum(changed)
        return sizes


def paths_in(physical: bytes, key: bytes) -> list[str]:
    """The local paths that follow this pattern in a physical plan."""
    paths = []
    for found in re.finditer(key + _STRING, physical, re.DOTALL):
        length = found[1][0] - 0xA0 if found[1] else int.from_bytes(found[2] or found[3], "big")
        paths.append(physical[found.end() : found.end() + length].decode(errors="replace"))
    return [path for path in paths if "://" not in path]


def listing(path: str, max_entries: int) -> _Listing | None:
    """The file, or those in the folder at any depth. None if that has too many entries."""
    files: _Listing = {}
    waiting, seen = [Path(path)], 0
    while waiting:
        entry, seen = waiting.pop(), seen + 1
        with suppress(OSError, ValueError):
            status = entry.stat() if seen == 1 else entry.lstat()
            if stat.S_ISREG(status.st_mode):
                files[entry] = status.st_size, status.st_mtime_ns
            elif stat.S_ISDIR(status.st_mode):
                waiting += entry.iterdir()
        if seen + len(waiting) > max_entries:
            return None
    return files
