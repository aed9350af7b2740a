"""Finding, among thousands of scans, those that may have read a file."""

from collections import defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase
from os.path import normpath

_ANY = "."
"""A scan of the working folder may have read any file, and so may one whose path is not known."""


class ScansByPath:
    """A set of scans is an integer, with a bit for each. A scan's path is a file, a folder or a pattern."""

    def __init__(self, scans: Iterable[tuple[str | None, int]]) -> None:
        self._all = 0
        self._by_path: dict[str, int] = defaultdict(int)
        for path, bit in scans:
            self._all |= bit
            self._by_path[_ANY if path is None else _normal(path)] |= bit
        self._patterns = [path for path in self._by_path if any(sign in path for sign in "*?[")]

    def that_may_read(self, file: str | None) -> int:
        """All of them, if the file is not known."""
        if file is None:
            return self._all
        file = _normal(file)
        folders = [file[:end] for end, sign in enumerate(file) if sign == "/"]
        patterns = [each for each in self._patterns if fnmatchcase(file, each.replace("**/", "*"))]
        found = 0
        for path in (_ANY, file, *folders, *patterns):
            found |= self._by_path.get(path, 0)
        return found


def _normal(path: str) -> str:
    return normpath(path.removeprefix("file://"))
