"""From what the user passed to `scan_*` to a list of files."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from morselflow.exceptions import InvalidOperationError, MissingFileError
from morselflow.text import did_you_mean

PathArgument = str | os.PathLike[str]


def expand(sources: Sequence[PathArgument], *, patterns: bool) -> tuple[Path, ...]:
    """Each source is a file, a folder of files, or, if `patterns`, a glob."""
    if not sources:
        raise InvalidOperationError("there is nothing to scan: the list of files is empty")
    return tuple(path for source in sources for path in _expand_one(os.fspath(source), patterns))


def local_path(given: PathArgument) -> Path:
    scheme, is_url, _ = os.fspath(given).partition("://")
    if is_url:
        raise InvalidOperationError(f"only local files can be read and written, not {scheme}:// URLs")
    return Path(given).expanduser()


def _expand_one(source: str, patterns: bool) -> list[Path]:
    path = local_path(source)
    if path.is_file():
        return [path]
    if path.is_dir():
        found = [file for file in path.rglob("*") if not file.name.startswith((".", "_"))]
        if any("=" in part for file in found for part in file.relative_to(path).parts[:-1]):
            raise InvalidOperationError(f'the folder "{source}" has hive partitions, which are not supported')
    elif patterns and glob.escape(source) != source:
        found = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
    else:
        neighbours = [file.name for file in path.parent.glob("*")]
        raise MissingFileError(f'no such file: "{source}".{did_you_mean(path.name, neighbours)}')
    files = sorted(file for file in found if file.is_file())
    if not files:
        raise MissingFileError(f'no files were found for "{source}"')
    return files
