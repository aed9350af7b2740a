"""A sink that deals its rows out to many files in one folder.

Rows are gathered, and then written a partition at a time. A file is open only while bytes are added to it.
All files are drafts in a hidden folder until the query has succeeded, and are then moved into place together.
"""

import io
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import pyarrow as pa

from morselflow import types
from morselflow.compute import buffers
from morselflow.compute.hashing.grouping import group_rows
from morselflow.exceptions import ComputeError, InvalidOperationError
from morselflow.interruption import interruption_point
from morselflow.io import hive
from morselflow.io.sinks import FileTarget, Writer, writing
from morselflow.types import Schema

GATHERED_BYTES = 32 * 2**20
"""How much is gathered before it is written. Without that, scattered keys would make tiny row groups."""
MOST_UNFINISHED = 2048
"""How many files can wait for more rows. Each holds an encoder, and for Parquet its footer."""

_EXTENSIONS = {"ndjson": "jsonl"}


@dataclass(frozen=True, eq=False)
class PartitionedTarget:
    """`files` has the folder's path, and says how each file is encoded."""

    files: FileTarget
    keys: tuple[str, ...]
    include_keys: bool
    max_rows: int | None
    max_bytes: int | None
    provider: Callable[[int, pa.Table], Path] | None = None
    """Gives a file's path, from its number in its partition and a row of the partition's keys."""
    written: list[Path] = field(default_factory=list)
    """The files of the latest run that succeeded."""

    @property
    def format(self) -> str:
        return self.files.format

    @property
    def kind(self) -> str:
        return self.files.kind

    @property
    def label(self) -> str:
        return f"{self.files.label}/" + "".join(f"{key}=*/" for key in self.keys)

    def file_schema(self, schema: Schema) -> Schema:
        """The columns that each file has."""
        return {name: dtype for name, dtype in schema.items() if self.include_keys or name not in self.keys}

    def open(self, schema: Schema) -> Writer:
        return _PartitionedWriter(self, schema)


class _Draft:
    """A file that is being written. Its encoder writes to memory, from where the bytes are appended."""

    def __init__(self, path: Path, files: FileTarget, schema: pa.Schema) -> None:
        self.rows = self.nbytes = 0
        self._path, self._bytes = path, io.BytesIO()
        self.encoder = files.encoder(pa.PythonFile(self._bytes, mode="w"), schema)

    def write(self, table: pa.Table) -> None:
        self.encoder.write_table(table)
        self.rows += table.num_rows
        self.nbytes += table.nbytes
        self._append()

    def finish(self) -> None:
        self.encoder.close()
        self._append()

    def _append(self) -> None:
        with self._path.open("ab") as file:
            file.write(self._bytes.getvalue())
        self._bytes.seek(0)
        self._bytes.truncate()


class _PartitionedWriter(Writer):
    def __init__(self, target: PartitionedTarget, schema: Schema) -> None:
        super().__init__(batch_rows=None)
        self._target, self._schema = target, types.arrow_schema(target.file_schema(schema))
        if not self._schema.names:
            raise InvalidOperationError("the files would have no columns. Pass include_key=True")
        self._gathered: list[pa.Table] = []
        self._gathered_bytes = 0
        self._unfinished: dict[str, _Draft] = {}
        """By partition. The one that was written to last is at the end."""
        self._file_counts: dict[str, int] = {}
        self._drafts: dict[Path, Path] = {}
        """By the path that each is to get."""
        self._base = Path(os.path.realpath(target.files.path))
        with writing(self._base):
            target.files.encoder(pa.BufferOutputStream(), self._schema).close()  # Refuses a bad type now.
            nearest = next(each for each in (self._base, *self._base.parents) if each.exists())
            if not nearest.is_dir():
                raise ComputeError(f'"{nearest}" cannot hold partitions, since it is not a folder')
            self._hidden = nearest / f".{secrets.token_hex(8)}.partial"
            self._hidden.mkdir()

    @property
    def nbytes(self) -> int:
        return self._gathered_bytes

    def _put(self, batch: pa.Table) -> None:
        self._gathered.append(batch)
        self._gathered_bytes += batch.nbytes
        if self._gathered_bytes >= GATHERED_BYTES:
            self._write_gathered(is_last=False)

    def _write_gathered(self, *, is_last: bool) -> None:
        table = pa.concat_tables(self._gathered).combine_chunks()
        self._gathered, self._gathered_bytes = [], 0
        for partition, rows in self._partitions(table):
            interruption_point()
            self._write_partition(partition, rows)
            if is_last:
                self._finish_file(partition)

    def _partitions(self, table: pa.Table) -> Iterator[tuple[str, pa.Table]]:
        """The folder and the rows of each."""
        if not self._target.keys:
            yield "", table
            return
        keys = {name: buffers.imported(table[name].chunk(0)) for name in self._target.keys}
        groups, firsts = group_rows(list(keys.values()))
        order, offsets = groups.arrange()
        folders = hive.folders_of({name: buffers.take_rows(key, firsts) for name, key in keys.items()})
        for folder, (start, end) in zip(folders, pairwise(offsets), strict=True):
            yield folder, table.take(order[start:end])

    def _write_partition(self, partition: str, rows: pa.Table) -> None:
        target, contents = self._target, rows.select(self._schema.names)
        row_bytes, done = max(contents.nbytes / len(rows), 1), 0
        while done < len(rows):
            if partition not in self._unfinished:
                self._start_file(partition, rows.slice(0, 1).select(target.keys))
            draft = self._unfinished[partition] = self._unfinished.pop(partition)
            room = min(
                float("inf") if target.max_rows is None else target.max_rows - draft.rows,
                float("inf") if target.max_bytes is None else (target.max_bytes - draft.nbytes) / row_bytes,
            )
            count = int(min(max(room, 1), len(rows) - done, target.files.batch_rows or len(rows)))
            with writing(self._base):
                draft.write(contents.slice(done, count))
            done += count
            if room - count < 1:
                self._finish_file(partition)

    def _start_file(self, partition: str, keys: pa.Table) -> None:
        if len(self._unfinished) >= MOST_UNFINISHED:
            # Partitions come round in turn, so the latest is the one that will be needed last.
            self._finish_file(next(reversed(self._unfinished)))
        number = self._file_counts[partition] = self._file_counts.get(partition, -1) + 1
        path = self._base / self._relative_path(partition, number, keys)
        if path in self._drafts:
            raise ComputeError(f'two files would have the path "{path}". Each needs one of its own')
        self._drafts[path] = self._hidden / str(len(self._drafts))
        with writing(path):
            self._unfinished[partition] = _Draft(self._drafts[path], self._target.files, self._schema)

    def _relative_path(self, partition: str, number: int, keys: pa.Table) -> Path:
        target = self._target
        if target.provider is None:
            return Path(partition, f"{number:08x}.{_EXTENSIONS.get(target.format, target.format)}")
        given = path = target.provider(number, keys)
        for base in (self._base, target.files.path.absolute()):
            if path.is_relative_to(base):
                path = path.relative_to(base)
        if path.anchor or ".." in path.parts or not path.parts:
            raise ComputeError(
                f'file_path_provider gave "{given}", which is not inside "{target.files.path}"'
            )
        return path

    def _finish_file(self, partition: str) -> None:
        if partition in self._unfinished:
            with writing(self._base):
                self._unfinished.pop(partition).finish()

    def finish(self) -> None:
        if self._gathered:
            self._write_gathered(is_last=True)
        if not self._drafts and not self._target.keys:
            self._start_file("", pa.table({}))
        for partition in list(self._unfinished):
            self._finish_file(partition)

    def commit(self) -> None:
        """If one file cannot be put in place, those before it are taken back."""
        placed: set[int] = set()
        with ExitStack() as undo:
            for path, draft in self._drafts.items():
                with writing(path):
                    _make_folder(path.parent, undo)
                    if path.exists() and path.stat().st_ino in placed:
                        raise ComputeError(f'"{path}" and another partition are one file on this file system')
                    _move_into_place(draft, path, undo)
                    placed.add(path.stat().st_ino)
            undo.pop_all()
        self._target.written[:] = [
            self._target.files.path / path.relative_to(self._base) for path in self._drafts
        ]
        self.abandon()

    def abandon(self) -> None:
        self._gathered, self._gathered_bytes = [], 0
        while self._unfinished:
            with suppress(OSError, pa.ArrowException):
                self._unfinished.popitem()[1].encoder.close()
        shutil.rmtree(self._hidden, ignore_errors=True)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _move_into_place(draft: Path, path: Path, undo: ExitStack) -> None:
    if path.exists():
        if not path.is_file():
            raise ComputeError(f'"{path}" cannot be replaced, since it is not a regular file')
        shutil.copymode(path, draft)
        older = path.replace(draft.with_suffix(".older"))
        undo.callback(older.replace, path)
    draft.replace(path)
    undo.callback(path.unlink)
