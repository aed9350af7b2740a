"""Files as tables, for SQL and for the page, where nobody names a format or gives options."""

from collections import Counter
from pathlib import Path

from morselflow.api.lazyframe import LazyFrame
from morselflow.api.sources import scan_parquet
from morselflow.exceptions import MissingFileError
from morselflow.io import formats, paths
from morselflow.io.paths import PathArgument


def scan_table(source: PathArgument) -> LazyFrame:
    """A file, a glob or a folder, read in the format that the files' names say."""
    return scan_parquet(source)


def tables_in(folder: PathArgument) -> dict[str, Path]:
    """A table for each data file in the folder, and for each folder of data files. No file is opened.

    `orders.csv.gz` is the table `orders`. Where two would share a name, each goes by its whole file name.
    """
    path = paths.local_path(folder)
    if not path.is_dir():
        raise MissingFileError(f'no such folder: "{folder}"')
    entries = [entry for entry in sorted(path.iterdir()) if _is_table(entry)]
    stems = {entry: formats.stem_of(entry) if formats.format_of(entry) else entry.name for entry in entries}
    uses = Counter(map(str.casefold, stems.values()))
    return {stem if uses[stem.casefold()] == 1 else entry.name: entry for entry, stem in stems.items()}


def _is_table(entry: Path) -> bool:
    files = entry.rglob("*") if entry.is_dir() else [entry]
    return not entry.name.startswith((".", "_")) and any(map(formats.format_of, files))
