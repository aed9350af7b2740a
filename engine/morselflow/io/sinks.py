"""Where a sink's rows go: to a file, or to a function."""

import os
import secrets
import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

from morselflow import types
from morselflow.exceptions import ComputeError, MissingFileError
from morselflow.types import Schema


class Writer(ABC):
    """Takes tables in order, and passes them on in batches of `batch_rows`, if that is set.

    With `batch_bytes`, a batch of wide rows ends sooner.
    """

    def __init__(self, batch_rows: int | None, batch_bytes: int | None = None) -> None:
        self.wants_more = True
        self._batch_rows, self._batch_bytes = batch_rows, batch_bytes
        self._waiting: list[pa.Table] = []
        self._waiting_rows = 0

    @abstractmethod
    def _put(self, batch: pa.Table) -> None: ...

    @property
    def nbytes(self) -> int:
        return sum(table.nbytes for table in self._waiting)

    def write(self, table: pa.Table) -> None:
        self._waiting.append(table)
        self._waiting_rows += table.num_rows
        while self._waiting_rows >= (self._batch_rows or 1):
            self._put_waiting(self._batch_rows or self._waiting_rows)
        if self._batch_bytes and self.nbytes >= self._batch_bytes:
            self._put_waiting(self._waiting_rows)

    def _put_waiting(self, rows: int) -> None:
        waiting = pa.concat_tables(self._waiting)
        self._waiting_rows -= rows
        self._waiting = [waiting.slice(rows)] if self._waiting_rows else []
        if self.wants_more:
            self._put(waiting.slice(0, rows))

    def finish(self) -> None:
        if self._waiting_rows:
            self._put_waiting(self._waiting_rows)

    def commit(self) -> None:  # noqa: B027
        """Make what was finished last. It waits for the query's end, since a scan may still read the path."""

    def abandon(self) -> None:
        """Undo what has not been committed."""
        self._waiting = []


class Target(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def label(self) -> str: ...

    def open(self, schema: Schema) -> Writer: ...


class Encoder(Protocol):
    """What pyarrow's writers and ours have in common."""

    def write_table(self, table: pa.Table) -> None: ...

    def close(self) -> None: ...


@dataclass(frozen=True, eq=False)
class FileTarget:
    format: str
    path: Path
    encoder: Callable[[Any, pa.Schema], Encoder]
    batch_rows: int | None
    mkdir: bool
    batch_bytes: int | None = None

    @property
    def kind(self) -> str:
        return f"{self.format}-sink"

    @property
    def label(self) -> str:
        return self.path.name

    def open(self, schema: Schema) -> Writer:
        return _FileWriter(self, schema)


class _FileWriter(Writer):
    """Writes beside the target and renames at the end, so an older file stays whole until then."""

    def __init__(self, target: FileTarget, schema: Schema) -> None:
        super().__init__(target.batch_rows, target.batch_bytes)
        self._path = Path(os.path.realpath(target.path))
        self._draft = self._path.with_name(f".{secrets.token_hex(8)}.partial")
        with writing(self._path):
            if target.mkdir:
                self._path.parent.mkdir(parents=True, exist_ok=True)
            if not self._path.parent.is_dir():
                raise MissingFileError(
                    f'the folder of "{target.path}" does not exist. Make it, or pass mkdir=True'
                )
            if self._path.exists() and not self._path.is_file():
                raise ComputeError(f'"{target.path}" cannot be replaced, since it is not a regular file')
            self._file = pa.OSFile(str(self._draft), "wb")
            try:
                if self._path.exists():
                    shutil.copymode(self._path, self._draft)
                self._encoder = target.encoder(self._file, types.arrow_schema(schema))
            except BaseException:
                self._remove_draft()
                raise

    def _put(self, batch: pa.Table) -> None:
        with writing(self._path):
            self._encoder.write_table(batch)

    def finish(self) -> None:
        super().finish()
        with writing(self._path):
            self._encoder.close()
            self._file.close()

    def commit(self) -> None:
        with writing(self._path):
            self._draft.replace(self._path)

    def abandon(self) -> None:
        super().abandon()
        if self._draft.exists():
            with suppress(OSError, pa.ArrowException):
                self._encoder.close()
            self._remove_draft()

    def _remove_draft(self) -> None:
        with suppress(OSError):
            self._file.close()
        self._draft.unlink()


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure of the disk or of an encoder into an error that names the path."""
    try:
        yield
    except MissingFileError:
        raise
    except (OSError, pa.ArrowException) as error:
        raise ComputeError(f'"{path}" cannot be written: {error}') from error


@dataclass(frozen=True, eq=False)
class DelegatedTarget:
    """Files that `delegate`, another library, writes."""

    delegate: str
    format: str
    label: str
    open: Callable[[Schema], Writer]

    @property
    def kind(self) -> str:
        return f"{self.format}-sink"


@dataclass(frozen=True, eq=False)
class CallbackTarget:
    """The function returns True to say that it wants no more."""

    function: Callable[[pa.Table], object]
    label: str
    batch_rows: int | None
    kind = "callback-sink"

    def open(self, schema: Schema) -> Writer:
        return _CallbackWriter(self)


class _CallbackWriter(Writer):
    def __init__(self, target: CallbackTarget) -> None:
        super().__init__(target.batch_rows)
        self._function = target.function

    def _put(self, batch: pa.Table) -> None:
        self.wants_more = not self._function(batch)
